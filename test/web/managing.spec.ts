import { text } from 'node:stream/consumers';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { PHONE } from './support/browser.js';
import { ReaderTab } from './support/reader-tab.js';

const feedlog = new Feedlog({ TRANSLATION_PROVIDER: 'none' });
const newTab = ReaderTab.forTests(feedlog);
const publisher = Publisher.forTests();
beforeAll(() => feedlog.start());
afterAll(() => feedlog.destroy());

const ARTICLE = `<html lang="en"><title>The orchard</title><p>${'The old apple trees are lovely in spring. '.repeat(30)}`;

async function subscriber() {
  const user = await feedlog.user();
  const feed = publisher.feed(posts(1, 3), 'Small Garden');
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  return { user, feed, source: id as string };
}

it('previews a rule as it is typed, applies and undoes it, and says why an entry was muted', async () => {
  const { user, feed, source } = await subscriber();
  const tab = await newTab(user);
  await tab.open('rules');
  await tab.link('New rule').click();
  await tab.sees('It matches 3 entries');
  await tab.field('Entries that match').fill('title:2 OR title:4');
  await tab.sees('It matches 1 entry');
  await tab.field('Name of the rule').fill('Even');
  await tab.field('Also apply it to the entries that I have').check();
  await tab.expectAccessible();
  await tab.button('Save').click();
  await tab.seesUnread(2);
  await tab.button('Undo').click();
  await tab.seesUnread(3);
  await tab.page.getByLabel('Mute an entry that I already have').check();
  await until(async () => (await user.ok('GET', '/user/settings')).duplicates === 'read');

  feed.publish(posts(1, 4));
  await user.ok('POST', `/source/${source}/refresh`);
  await until(async () => (await user.list('/userfeeds?is_read=true')).length === 1);
  await tab.link('All entries').click();
  await tab.row('Post 4').click();
  await tab.link('Muted by the rule “Even”').click();
  await tab.page.getByText('Regular expressions').click();
  await tab.field('Must match').fill('(');
  await tab.page.locator('.callout.warning').waitFor();
  await tab.field('Must match').fill('4$');
  await tab.button('Save').click();
  await tab.sees('title /4$/');
  await tab.link('All entries').click();
  await tab.row('Post 2').click();
  await tab.button('Add a comment or a note').waitFor();
  await tab.choose('More actions', 'History and edits');
  await tab.sees('Marked as unread by an undo');
  expect(await tab.article.getByText('Muted').count()).toBe(0);
  await tab.button('Close').click();

  await tab.open('rules');
  await tab.button('Delete Even').click();
  await tab.button('Delete').click();
  await tab.page.locator('main:focus').waitFor();
});

it("shows a source's error and changes its settings, on a phone", async () => {
  const { user, feed, source } = await subscriber();
  feed.status = 500;
  await user.ok('POST', `/source/${source}/refresh`);
  const tab = await newTab(user, PHONE);
  await tab.open('sources');
  await tab.sees(/answered 500/);
  await tab.link('Small Garden').tap();
  await tab.field('Name').fill('Garden');
  await tab.field('Category').selectOption('A new category…');
  await tab.field('Name of the category').fill('Home');
  await tab.field('Paused').check();
  await tab.button('Save').tap();
  await tab.seesHeading('Garden');
  expect(await user.ok('GET', `/source/${source}`)).toMatchObject({ paused: true, category: expect.any(Number) });
  await tab.expectAccessible();
  await tab.button('Unsubscribe').tap();
  await tab.page.getByRole('dialog').getByRole('button', { name: 'Unsubscribe' }).tap();
  await tab.seesHeading('0 sources');
  await tab.button('Categories').tap();
  await tab.choose('Change Home', 'Rename…');
  await tab.field('Name').fill('Outdoors');
  await tab.press('Enter');
  await tab.button('Change Outdoors').waitFor();
});

it("sends a feed's password once, and removes it when asked", async () => {
  const { user, feed, source } = await subscriber();
  const tab = await newTab(user);
  await tab.open(`sources/${source}`);
  await tab.page.getByText('How it is fetched').click();
  await tab.field("Feed's username").fill('me');
  await tab.field("Feed's password").fill('opensesame');
  await tab.button('Save').click();
  await tab.sees('Saved.');
  expect(feed.requests.some((headers) => headers.authorization)).toBe(true);
  expect(await tab.field("Feed's password").inputValue()).toBe('');
  await tab.field('Remove the stored login and cookie').check();
  await tab.button('Save').click();
  await until(async () => (await user.ok('POST', `/source/${source}/refresh`), !feed.requests.at(-1).authorization));
});

it('renders more of a long sidebar as it is scrolled', async () => {
  const user = await feedlog.user();
  const outlines = Array.from({ length: 45 }, (_, n) => outline(publisher.feed([], `Feed ${n + 10}`).url));
  await user.ok('POST', '/opml', opml(outlines), { 'content-type': 'text/x-opml' });
  await until(async () => (await user.list('/source')).every(({ name }) => name.startsWith('Feed')));
  const tab = await newTab(user);
  await tab.open();
  await tab.link('Feed 49').waitFor();
  expect(await tab.link('Feed 54').count()).toBe(0);
  await tab.link('Feed 49').hover();
  await tab.page.mouse.wheel(0, 500);
  await tab.link('Feed 54').waitFor();
});

it('fetches and analyses full text, and saves, watches and scrapes a page', async () => {
  const { url } = publisher.page(ARTICLE, '/posts/post-3');
  const tab = await newTab((await subscriber()).user);
  await tab.open();
  await tab.row('Post 3').click();
  await tab.choose('More actions', 'Keywords, sentiment and translation');
  await tab.sees('The old apple trees are lovely');
  await tab.sees(/^positive, /);
  await tab.sees('No translation:');

  await tab.open('add/save');
  await tab.field('Address').fill(publisher.page(ARTICLE).url);
  await tab.press('Enter');
  await tab.seesHeading('The orchard');

  await tab.open('add/watch');
  await tab.field('Address').fill(publisher.page('<title>News</title><h2><a href="/new">A new link</a></h2>').url);
  await tab.field('Make an entry for').selectOption('Each new link');
  await tab.field('CSS selector').fill('h2 a');
  await tab.press('Enter');
  await tab.row('A new link').waitFor();
  await tab.link(/^Unread/).click();
  await tab.row('A new link').click();
  await tab.press('#');
  await tab.button('Unsubscribe').click();
  await tab.row('A new link').waitFor({ state: 'detached' });

  await tab.choose('More', 'Scrape a page');
  await tab.field('Address').fill(url);
  await tab.field('Use a browser').selectOption('Never');
  await tab.button('Scrape').click();
  await tab.sees(/^positive, /);
  await tab.sees('Keywords completed');
  await tab.seesHeading('The orchard');
  await tab.expectAccessible();
});

it('shows a list as it was at the end of an earlier day', async () => {
  const { user } = await subscriber();
  const tab = await newTab(user);
  await tab.open('all');
  await tab.choose('List options', 'Show as it was on…');
  await tab.button('Show').click();
  await tab.sees('As it was on');
  await tab.row('Post 3').click();
  await tab.sees('The text of Post 3.');
  expect(await tab.button('Star').count()).toBe(0);
  await tab.open('all?on=2020-06-01');
  await tab.sees('No entries.');
  expect(await user.list('/userfeeds?is_read=true')).toEqual([]);
});

it('shares a list, makes a key, exports, moves in, changes the password and erases the account', async () => {
  const { user, source } = await subscriber();
  const tab = await newTab(user);
  await tab.open(`source/${source}`);
  await tab.choose('List options', 'Share as a feed…');
  await tab.field('Title of the feed').fill('Mine');
  await tab.press('Enter');
  expect((await feedlog.anonymous.get(await tab.field('Address of Mine').inputValue())).text).toContain('Post 3');

  await tab.open('settings');
  await tab.button('New key').click();
  await tab.field('Name').fill('A script');
  await tab.press('Enter');
  expect((await user.as(await tab.field('API key').inputValue()).ok('GET', '/unread')).total).toBe(3);
  await tab.button('Close').click();
  await tab.field('Theme').selectOption('Dark');
  await tab.expectAccessible();
  const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.link('Export everything').click()]);
  const buffer = Buffer.from(await text(await download.createReadStream()));

  const [byFile, byServer] = [await newTab(await feedlog.user()), await newTab(await feedlog.user())];
  await byFile.open();
  await byFile.field('File').setInputFiles({ name: 'export.json', mimeType: 'application/json', buffer });
  await byFile.button('Upload').click();
  await byServer.open();
  await byServer.field('Server').fill(feedlog.url);
  await byServer.field('Username there').fill(user.username);
  await byServer.field('API password there').fill(PASSWORD);
  await byServer.press('Enter');
  for (const other of [byFile, byServer]) {
    await other.seesHeading('The import is done');
    await other.link('Start reading').click();
    await other.row('Post 3').waitFor();
  }

  await tab.field('New password').fill('another password');
  await tab.press('Enter');
  await tab.sees('Your password is changed.');
  await tab.button('Erase the account').click();
  await tab.field('Your password').fill('another password');
  await tab.press('Enter');
  await tab.field('Username').waitFor();
  const login = await feedlog.anonymous.send('POST', '/token', {
    username: user.username,
    password: 'another password',
  });
  expect(login.status).toBe(401);
});
