import type { ServerResponse } from 'node:http';
import { freePort } from '../support/databases/mongod.js';
import { Feedlog } from '../support/feedlog.js';
import { IdentityProvider } from '../support/identity-provider.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { DESKTOP, PHONE } from './support/browser.js';
import { ReaderTab } from './support/reader-tab.js';

const provider = await IdentityProvider.create();
const feedlog = new Feedlog({ ...provider.settings, REGISTRATION: '', PORT: String(await freePort()) });
const newTab = ReaderTab.forTests(feedlog);
const publisher = Publisher.forTests();
beforeAll(async () => provider.start((await feedlog.start()).url));
afterAll(() => {
  provider.stop();
  return feedlog.destroy();
});

async function invitedTab(...options: Parameters<typeof newTab>) {
  const { code } = await feedlog.operator.ok('POST', '/admin/invitations');
  const tab = await newTab(...options);
  await tab.page.goto(`${feedlog.url}/user?invitation=${code}`);
  await tab.seesHeading('Create your account');
  return tab;
}

/** All that the browser's IndexedDB and local storage hold. */
const storedIn = async ({ page }: ReaderTab) => JSON.stringify(await page.context().storageState({ indexedDB: true }));

it('takes a newcomer from an empty server to a first article', async () => {
  const tab = await newTab();
  await tab.page.goto(feedlog.url);
  await tab.seesHeading('Create your account');
  await tab.expectAccessible();
  await tab.enterAs('first');
  await tab.seesHeading('Welcome to Feedlog');
  await tab.expectAccessible();
  await tab.field('Address').fill(publisher.feed(posts(1, 2)).url);
  await tab.press('Enter');
  await tab.row('Post 2').click();
  await tab.sees('The text of Post 2.');

  await tab.choose('More', 'Sign out first');
  await tab.sees('ask the operator for an invitation');
  await tab.enterAs('first', 'not the password');
  await tab.page.getByRole('alert').waitFor();
  // As when the cookie is `Secure`, and the page was opened by HTTP.
  await tab.page
    .context()
    .route('**/session', (route) => (route.request().method() === 'POST' ? route.fulfill() : route.continue()));
  await tab.enterAs('first');
  await tab.sees('The browser did not keep the login.');
});

it('takes an invitation and an OPML file on a phone, and fills the list as its feeds are fetched', async () => {
  const tab = await invitedTab(undefined, PHONE);
  await tab.enterAs('second');
  const feeds = [posts(1, 2), posts(3, 4)].map((items) => {
    const feed = publisher.feed(items);
    const asked = new Promise<ServerResponse>((resolve) => (feed.handler = (_, response) => resolve(response)));
    return { url: feed.url, answer: async () => (await asked).end(feed.body) };
  });
  const buffer = Buffer.from(opml(feeds.map(({ url }) => outline(url))));
  await tab.field('File').setInputFiles({ name: 'feeds.opml', mimeType: 'text/xml', buffer });
  await tab.button('Upload').tap();
  await tab.sees('Fetching your new sources');
  await feeds[0]!.answer();
  await tab.row('Post 2').waitFor();
  await feeds[1]!.answer();
  await tab.row('Post 4').waitFor();
});

it('signs on by OIDC, asks for another name if one is taken, and links an account', async () => {
  const owner = await feedlog.user('taken');
  provider.person = { sub: '1', preferred_username: 'taken' };
  const newcomer = await invitedTab();
  await newcomer.link('Use single sign-on').click();
  await newcomer.field('Another name for a new account').fill('free');
  await newcomer.link('Use single sign-on').click();
  await newcomer.seesHeading('Welcome to Feedlog');

  const tab = await newTab(owner);
  await tab.open('settings');
  await tab.button('Link single sign-on').click();
  await tab.sees(/^Single sign-on failed: \w/);
  await tab.page.context().clearCookies({ domain: '127.0.0.2' });
  provider.person = { sub: '2', preferred_username: 'other' };
  await tab.button('Link single sign-on').click();
  await tab.button('Unlink').click();
  await tab.button('Link single sign-on').waitFor();
});

it('starts and reads without the server, sends the marks later, and keeps nothing after signing out', async () => {
  const user = await feedlog.user();
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 3), 'Kept on the device').url });
  const tab = await newTab(user, { ...DESKTOP, serviceWorkers: 'allow' });
  await tab.open();
  await tab.seesUnread(3);
  await tab.page.waitForFunction(() => navigator.serviceWorker.controller);
  await until(async () => /The text of Post 1/.test(await storedIn(tab)));
  await feedlog.stop();

  await tab.page.reload();
  await tab.row('Post 2').click();
  await tab.sees('The text of Post 2.');
  await tab.button('Star').click();
  await tab.sees('Your changes to 1 entry will be sent later.');
  await tab.page.reload();
  await tab.button('Star').and(tab.page.locator('[aria-pressed=true]')).waitFor();

  await feedlog.start();
  await until(async () => (await user.list('/userfeeds?is_read=true&is_starred=true')).length === 1);
  await tab.page.getByText('Offline.').waitFor({ state: 'hidden' });
  await tab.seesUnread(2);
  await tab.choose('More', `Sign out ${user.username}`);
  await tab.seesHeading('Sign in');
  expect(await storedIn(tab)).not.toMatch(/Post|Kept on|feedlog_session|user\d|"name":"feedlog\/(cursor|outbox)/);
});
