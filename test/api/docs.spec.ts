import { chromium } from 'playwright-core';
import which from 'which';
import { API_EXAMPLES } from '../../src/features/web-pages/api-examples.js';
import { FORM } from '../support/clients/reader-app.js';
import { Feedlog } from '../support/feedlog.js';
import { type Route, routesOf, type Values } from '../support/generators/openapi.js';
import { posts, Publisher, rss } from '../support/publisher.js';
import { article } from '../support/scraping.js';

const feedlog = Feedlog.forTests({ REGISTRATION: 'closed', TRANSLATION_PROVIDER: 'none', CHROMIUM_BIN: '/no/browser' });
const publisher = Publisher.forTests();
const executablePath = process.env.CHROMIUM_BIN ?? which.sync('chromium', { nothrow: true });

/** These succeed only with a stuck consumer, another server or a hub, so their examples are only checked to be valid. */
const NEEDS_MORE = /\/skip$|^POST \/import$|\/websub\//;

const exampleOf = ({ operation }: Route) => Object.values(operation.requestBody?.content ?? {})[0]?.example;

/** Each address in an example is replaced by one on loopback, with a feed or a page as its path suggests. */
function onLoopback(example: string) {
  return example.replace(/https?:\/\/([^"\\\s]+)/g, (_, address) => {
    const body = /feed\.|\.xml|rss/.test(address) && !/wiki/.test(address) ? rss(posts(1, 2)) : article();
    return publisher.page(body, `/${address}`).url;
  });
}

it('has an example for every body, and they work one after another', async () => {
  const routes = (await routesOf(feedlog.anonymous)).filter(({ bodyTypes }) => bodyTypes.length > 0);
  expect(routes.filter((route) => exampleOf(route) === undefined).map(({ name }) => name)).toEqual([]);
  const listed = Object.keys(API_EXAMPLES);
  expect(routes.map(({ name }) => name)).toEqual(expect.arrayContaining(listed));
  // An example that a schema brings with it is tried once there are entries, and before the account goes.
  const rank = ({ name }: Route) => (listed.includes(name) ? listed.indexOf(name) : listed.indexOf('POST /scrape'));

  let user = feedlog.anonymous;
  /** What each collection's POST made, by the first segment of its path. */
  const made: Values = { labels: 'Later', admin: 'none' };
  const faults = [];
  for (const route of routes.sort((a, b) => rank(a) - rank(b))) {
    const collection = route.path.split('/')[1]!;
    const entryId = made.source ? (await user.list(`/feed/${made.source}`))[0].id : undefined;
    const example = JSON.parse(onLoopback(JSON.stringify(exampleOf(route))).replaceAll('ENTRY_ID', entryId));
    const id = route.path.startsWith('/admin/users') ? made.user : made[collection];
    const values = typeof example === 'string' ? { file: example } : example;
    const path = route.path.replace('{entryId}', entryId).replace(/\{\w+\}/, String(id));
    const client = route.callers.includes('operator') && !route.callers.includes('bearer') ? feedlog.operator : user;
    const { status, text, body } = await route.at(path).send(client, values);
    if (NEEDS_MORE.test(route.name) ? status === 400 : status >= 300) faults.push(`${route.name}: ${text}`);
    if (route.name === 'POST /token') user = user.as(body.token);
    if (route.name === `POST /${collection}`) made[collection] = body?.id;
  }
  expect(faults).toEqual([]);
});

(executablePath ? it : it.skip)(
  "fits a phone, signs up with the operator's token and keeps a token (needs Chromium) [slow]",
  async () => {
    const browser = await chromium.launch({ executablePath: executablePath! });
    try {
      const page = await browser.newPage({ viewport: { width: 360, height: 700 }, isMobile: true });
      const authorise = async (scheme: string, token: string) => {
        await page.getByRole('button', { name: 'Authorize', exact: true }).click();
        const form = page.locator('.auth-container', { has: page.locator(`h4 code:text-is("${scheme}")`) });
        await form.getByRole('textbox').fill(token);
        await form.locator('button.authorize').click();
        await form.getByRole('button', { name: 'Close' }).click();
      };
      const openSection = (tag: string) =>
        page.locator(`.opblock-tag[data-tag="${tag}"][data-is-open=false] button`).click();
      const execute = async (operationId: string, body?: object) => {
        const operation = page.locator(`.opblock[id$="-${operationId}"]`);
        await operation.locator('.opblock-summary-control').click();
        if (body) await operation.locator('textarea').fill(JSON.stringify(body));
        const answer = page.waitForResponse((response) => response.request().method() === 'POST');
        await operation.getByRole('button', { name: 'Execute' }).click();
        return answer;
      };

      await page.goto(`${feedlog.url}/docs`);
      const links = ['the reader', 'the console'].map((name) => page.getByRole('link', { name }).getAttribute('href'));
      expect((await Promise.all(links)).map((href) => new URL(href!, page.url()).pathname)).toEqual(['/', '/console']);
      const login = { username: 'on-a-phone', password: 'a long password' };
      await authorise('operator', feedlog.operator.token!);
      await openSection('Accounts');
      expect((await execute('postUser', login)).status()).toBe(201);
      const { token } = await (await execute('postToken', login)).json();
      await authorise('bearer', token);

      await page.goto('about:blank');
      await page.goto(`${feedlog.url}/docs`);
      await openSection('Categories');
      expect((await execute('postCategory')).status()).toBe(201);
      await openSection('Google Reader');
      const form = new URLSearchParams((await execute('postReaderApi0EditTag')).request().postData()!);
      expect([...form].filter(([, value]) => value !== '')).toEqual([
        ['i', 'ENTRY_ID'],
        ['a', 'user/-/state/com.google/starred'],
      ]);
      const withId = form.toString().replace('ENTRY_ID', '1');
      expect((await feedlog.anonymous.as(token).send('POST', '/reader/api/0/edit-tag', withId, FORM)).status).toBe(200);
      expect(await page.evaluate('[innerWidth, document.documentElement.scrollWidth]')).toEqual([360, 360]);
    } finally {
      await browser.close();
    }
  },
);
