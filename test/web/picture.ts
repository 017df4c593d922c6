// Makes docs/reader.png: `npm run record-picture`.
import { Feedlog } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { ReaderTab } from './support/reader-tab.js';
import { publishSamples, TIDE_CHART } from './support/sample-feeds.js';

const feedlog = new Feedlog({ ICON_HOSTS: 'feed' });
const newTab = ReaderTab.forTests(feedlog);
const publisher = Publisher.forTests();
beforeAll(() => feedlog.start());
afterAll(() => feedlog.destroy());

it("takes the README's picture", async () => {
  const user = await feedlog.user('me');
  const categories: Record<string, number> = {};
  for (const { category, page } of publishSamples(publisher, publisher.page(TIDE_CHART, '/chart.svg').url)) {
    categories[category] ??= (await user.ok('POST', '/category', { name: category })).id;
    await user.ok('POST', '/source', { url: page.url, category: categories[category] });
  }
  const [, starred, labelled] = await user.list('/userfeeds');
  await user.ok('PUT', `/userfeed/${starred.id}`, { is_starred: true });
  await user.ok('PUT', `/userfeed/${labelled.id}`, { labels: ['To try'] });

  const tab = await newTab(user, { viewport: { width: 1360, height: 850 }, deviceScaleFactor: 1.5 });
  await tab.open();
  await tab.rows.first().click();
  await tab.seesUnread(13);
  await tab.article.locator('math').waitFor();
  await until(() => tab.article.locator('figure img').evaluate((image: HTMLImageElement) => image.naturalWidth));
  await tab.page.screenshot({ path: 'docs/reader.png' });
});
