import { Feedlog } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { ALL, readerApp } from '../support/clients/reader-app.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

it('shows a post without a title under its first words, and leaves its title null in the REST API', async () => {
  const titles = new Map([
    ['<p>Fish &amp; chips,</p><p>10<sup>6</sup> sold</p>', 'Fish & chips, 10⁶ sold'],
    [`<p>${'High water. '.repeat(20)}</p>`, `${'High water. '.repeat(6)}High…`],
    ['🌊'.repeat(100), `${'🌊'.repeat(39)}…`],
    ['<img src="/boat.jpg">', '(no title)'],
  ]);
  const user = await feedlog.user();
  const feed = publisher.feed([...titles.keys()].map((content, n) => ({ guid: `note-${n}`, title: '', content })));
  await user.ok('POST', '/source', { url: feed.url });

  const { items } = await (await readerApp(feedlog, user)).stream(`/${ALL}`);
  expect(items.map(({ title }) => title).sort()).toEqual([...titles.values()].sort());
  expect((await user.list('/userfeeds')).map(({ title }) => title)).toEqual([null, null, null, null]);
});
