import { readFileSync } from 'node:fs';
import type { Route } from 'playwright-core';
import { startNginx } from '../support/clients/nginx.js';
import { freePort } from '../support/databases/mongod.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { type Item, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { PHONE } from './support/browser.js';
import { ReaderTab } from './support/reader-tab.js';
import { tides } from './support/sample-feeds.js';

const feedlog = new Feedlog();
const newTab = ReaderTab.forTests(feedlog);
const publisher = Publisher.forTests();
beforeAll(() => feedlog.start());
afterAll(() => feedlog.destroy());

/** A WAV file of 8,000 samples, each of one byte. */
const ONE_SECOND_OF_SILENCE = Buffer.concat([
  Buffer.from('52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000', 'hex'),
  Buffer.alloc(8000, 128),
]);

async function readerOf(items: Item[]) {
  const user = await feedlog.user();
  const feed = publisher.feed(items, 'Coast and Tide');
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  const publish = async (items: Item[]) => {
    feed.publish(items, 'Coast and Tide');
    await user.ok('POST', `/source/${id}/refresh`);
  };
  return { user, publish };
}

/** Waits until the server lists just these titles. */
const serverLists = (user: User, filter: string, titles: string[]) =>
  until(async () => (await user.list(`/userfeeds?${filter}`)).map(({ title }) => title).join() === titles.join());

function richItem() {
  const image = publisher.page(readFileSync('src/web/reader/static/app-icon.png'));
  image.headers = { 'content-type': 'image/png' };
  const more =
    '<p>هذه فقرة قصيرة كتبت لتجربة اتجاه النص.</p><iframe src="https://www.youtube.com/embed/aaaaaaaaaaa"></iframe>';
  return {
    image,
    item: { guid: 'tides', title: 'Two tides', content: tides(image.url) + more, date: new Date(2021, 0) },
  };
}

it('reads, marks, labels, comments and searches on a desktop', async () => {
  const { user } = await readerOf(posts(1, 5));
  const tab = await newTab(user);
  await tab.open();
  await tab.seesUnread(5);
  await tab.row('Post 4').click();
  await tab.sees('The text of Post 4.');
  await tab.seesUnread(4);
  await tab.button('Star').click();
  await tab.button('Labels').click();
  await tab.field('New label').fill('<b>Keep</b>');
  await tab.button('Save').click();
  await serverLists(user, 'is_read=true&is_starred=true&label=<b>Keep</b>', ['Post 4']);
  await tab.button('Add a comment or a note').click();
  await tab.field('Your comment').fill('<i>Noted</i>');
  await tab.button('Post').click();
  await tab.button('Reply').waitFor();
  await tab.sees('<i>Noted</i>');
  await tab.page.getByRole('navigation').getByRole('link', { name: '<b>Keep</b>' }).waitFor();
  await tab.expectAccessible();

  await tab.page.reload();
  await tab.sees('The text of Post 4.');
  await tab.row('Post 5').waitFor();
  await tab.button('Mark all as read').click();
  await tab.seesUnread(0);
  await tab.button('Undo').click();
  await tab.seesUnread(4);
  await serverLists(user, 'is_read=true', ['Post 4']);

  await tab.field('Search all entries').fill('title:2');
  await tab.press('Enter');
  await until(async () => (await tab.rows.count()) === 1);
  await tab.row('Post 2').waitFor();
});

it('shows tables, formulas, footnotes and right-to-left text, with images by the proxy and no player before a click', async () => {
  const { image, item } = richItem();
  const tab = await newTab((await readerOf([item])).user, { colorScheme: 'dark' });
  await tab.open();
  await tab.row('Two tides').click();
  await tab.article.locator('math').waitFor();
  const picture = tab.article.getByRole('img', { name: 'A curve' });
  await until(() => picture.evaluate((element: HTMLImageElement) => element.naturalWidth));
  expect(await picture.getAttribute('src')).toMatch(/^media\//);
  expect(image.requests.map(({ referer, cookie }) => referer ?? cookie)).toEqual([undefined]);
  expect(await tab.article.locator('[dir=rtl]').innerText()).toContain('فقرة');
  await tab.button('Play here, from YouTube').waitFor();
  expect(await tab.page.locator('iframe').count()).toBe(0);

  const address = tab.page.url();
  await tab.link('1').click();
  expect(await tab.page.locator(':focus').innerText()).toContain('The Sun does the same');
  expect(tab.page.url()).toBe(address);
  await tab.expectAccessible();
});

it('plays audio through the media proxy, with the reader behind nginx and under a prefix', async () => {
  const audio = publisher.page(ONE_SECOND_OF_SILENCE, '/talk.wav');
  const { user } = await readerOf([{ guid: 'talk', title: 'A talk', content: `<audio src="${audio.url}"></audio>` }]);
  const port = await freePort();
  const location = `location /feedlog/ { proxy_pass ${feedlog.url}/; }`;
  const stopProxy = await startNginx(feedlog.dataDir, `server { listen 127.0.0.1:${port}; ${location} }`);
  try {
    const tab = await newTab(user);
    await tab.page.goto(`http://127.0.0.1:${port}/feedlog/`);
    await tab.row('A talk').click();
    await tab.article.locator('audio[src^="media/"]').waitFor();
    expect(audio.requests).toEqual([]);
    await tab.press('a');
    await tab.page.waitForFunction(() => document.querySelector('audio')!.duration === 1);
    await tab.seesUnread(0);
    await serverLists(user, 'is_read=true', ['A talk']);
    await tab.page.context().close();
  } finally {
    await stopProxy();
  }
});

it("sends marks while an article's images hang, and ends their downloads when it is left", async () => {
  let downloads = 0;
  const images = Array.from({ length: 8 }, () => publisher.page(''));
  for (const image of images) {
    image.handler = (_, response) => {
      downloads++;
      response.once('close', () => downloads--);
    };
  }
  const content = images.map(({ url }) => `<p><img src="${url}" width="300" height="40"></p>`).join('');
  const { user } = await readerOf([{ guid: 'slow', title: 'Slow', content }]);
  const tab = await newTab(user);
  await tab.open();
  await tab.row('Slow').click();
  await until(() => downloads >= 3);
  await tab.press('f');
  await serverLists(user, 'is_starred=true', ['Slow']);
  expect(downloads).toBe(3);
  await tab.press('Escape');
  await until(() => downloads === 0);
});

it("shows an entry's picture once, offers the full text of its summary, and says when a file cannot be played", async () => {
  const { image } = richItem();
  const enclosures = ['mp3', 'ogg'].map((format) => `<enclosure url="${publisher.origin}/gone.${format}"/>`);
  const item = (title: string, file: string) =>
    `<item><title>${title}</title><link>/${title}</link><description>A summary.</description>${file}</item>`;
  const feed = publisher.page(
    `<rss xmlns:media="http://search.yahoo.com/mrss/"><channel>${item('News', `<media:thumbnail url="${image.url}"/>`)}` +
      `${item('Talk', enclosures.join(''))}</channel></rss>`,
  );
  const user = await feedlog.user();
  await user.ok('POST', '/source', { url: feed.url });
  const tab = await newTab(user);
  await tab.open();
  await tab.row('News').click();
  await tab.article.getByRole('button', { name: 'Fetch the full text' }).waitFor();
  expect(await tab.article.locator('img, .enclosure').count()).toBe(1);
  await tab.row('Talk').click();
  await tab.sees('1 more file');
  await tab.article.locator('audio').filter({ visible: true }).waitFor();
  await tab.press('a');
  await tab.sees('This file cannot be played here.');
});

it('cleans stored text again', async () => {
  const tab = await newTab((await readerOf(posts(1, 1))).user);
  // What an older sanitiser might have let into the log.
  const content = '<p id="main">Old text</p><object></object><a href="javascript:alert(1)">Run</a><form></form>';
  await tab.page.route(/\/userfeed(s\?|\/\d+$)/, async (route) => {
    const json = await (await route.fetch()).json();
    await route.fulfill({
      json: { ...json, content, items: json.items?.map((item: object) => ({ ...item, content })) },
    });
  });
  await tab.open();
  await tab.row('Post 1').click();
  await tab.sees('Old text');
  expect(await tab.article.locator('object, [href^=javascript], form, #main').count()).toBe(0);
  await tab.page.unrouteAll({ behavior: 'ignoreErrors' });
});

it('works by keyboard alone', async () => {
  const { user } = await readerOf(posts(1, 5));
  const tab = await newTab();
  await tab.open('sign-in');
  await tab.page.locator('[name=username]:focus').waitFor();
  await tab.press(...user.username, 'Tab', ...PASSWORD, 'Enter');
  await tab.row('Post 5').waitFor();
  await tab.press('j', 'm', 'o');
  await tab.sees('The text of Post 4.');
  await tab.press('f', 'j');
  await tab.sees('The text of Post 3.');
  await tab.press('s', 't');
  await tab.page.locator('[name=new]:focus').waitFor();
  await tab.page.keyboard.type('jam\n');
  await tab.page.getByRole('dialog').waitFor({ state: 'hidden' });
  await tab.press('Escape');
  await tab.row('Post 3').and(tab.page.locator(':focus')).waitFor();
  await serverLists(user, 'is_read=true', ['Post 5', 'Post 4', 'Post 3']);
  await serverLists(user, 'is_bookmarked=true&label=jam', ['Post 3']);

  await tab.press('A');
  await tab.sees('Marked 2 entries as read.');
  await tab.press('u');
  await tab.seesUnread(2);
  await tab.press('?');
  await tab.seesHeading('Keyboard shortcuts');
  await tab.expectAccessible();
  await tab.press('Escape');
  await tab.page.getByRole('dialog').waitFor({ state: 'hidden' });
  await tab.press('g', 'b');
  await tab.seesHeading('Starred');
  await tab.row('Post 4').waitFor();
  await tab.press('/');
  await tab.page.keyboard.type('missing\n');
  await tab.sees('No entry matches this search.');
});

it('shows one pane on a phone, renders few rows of a long list, and keeps the place on Back', async () => {
  const { user } = await readerOf([richItem().item, ...posts(1, 400)]);
  const tab = await newTab(user, PHONE);
  await tab.open();
  await tab.row('Post 400').waitFor();
  await tab.expectAccessible();
  await tab.row('Two tides').tap();
  await tab.article.locator('math').waitFor();
  expect(await tab.row('Post 400').isVisible()).toBe(false);
  await tab.expectAccessible();
  await tab.button('Back to the list').tap();

  const scroller = tab.page.locator('.entry-rows');
  await until(async () => {
    await scroller.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    return tab.row('Post 1').isVisible();
  });
  expect(await tab.rows.count()).toBeLessThan(30);
  const place = await scroller.evaluate((element) => element.scrollTop);
  await tab.row('Post 3').tap();
  await tab.button('Next entry').tap();
  await tab.sees('The text of Post 2.');
  await tab.page.goBack();
  await tab.button('Menu').tap();
  await tab.seesUnread(398);
  await tab.link('Starred').tap();
  await tab.seesHeading('Starred');
  await tab.page.goBack();
  await tab.row('Post 2').waitFor();
  expect(await scroller.evaluate((element) => element.scrollTop)).toBe(place);
});

it("follows the server's changes, and shows a publisher's edit as a difference", async () => {
  const first = { ...posts(1, 1)[0]!, content: '<p>The ferry leaves at nine.</p>' };
  const { user, publish } = await readerOf([first]);
  const tab = await newTab(user);
  await tab.open();
  await tab.row('Post 1').click();
  await tab.seesUnread(0);
  await publish([...posts(2, 3), { ...first, content: '<p>The ferry leaves at ten.</p>' }]);
  await tab.sees('The ferry leaves at ten.');
  await tab.seesUnread(2);
  await tab.button('Show new entries').click();
  await tab.button('Edited').click();
  expect([await tab.page.locator('del').innerText(), await tab.page.locator('ins').innerText()]).toEqual([
    expect.stringContaining('nine'),
    expect.stringContaining('ten'),
  ]);
  await tab.expectAccessible();
  await tab.button('Close').click();

  const [newest] = await user.list('/userfeeds');
  await user.ok('PUT', `/userfeed/${newest.id}`, { is_starred: true });
  await tab.row('Post 3').getByRole('img', { name: 'Starred' }).waitFor();

  await tab.link('Starred').click();
  await publish(posts(2, 4));
  await tab.seesUnread(3);
  await tab.page.goBack();
  await tab.button('Show new entries').waitFor();
});

it("keeps a mark that a proxy answers in the server's place", async () => {
  const { user } = await readerOf(posts(1, 1));
  const tab = await newTab(user);
  await tab.open();
  await tab.page.route(/\/userfeed\/\d+$/, (route) => route.fulfill({ status: 404, body: 'No such backend' }));
  await tab.row('Post 1').waitFor();
  const answered = tab.page.waitForResponse(/\/userfeed\/\d+$/);
  await tab.press('j', 'm');
  await (await answered).finished();
  await tab.page.unrouteAll();
  await tab.page.reload();
  await until(async () => (await user.ok('GET', '/unread')).total === 0);
});

it('shows a mark at once, and takes it back if the server refuses it', async () => {
  const tab = await newTab((await readerOf(posts(1, 2))).user);
  await tab.open();
  await tab.seesUnread(2);
  const request = new Promise<Route>((resolve) => void tab.page.route(/\/userfeed\/\d+$/, resolve));
  await tab.row('Post 2').waitFor();
  await tab.press('j', 'm');
  await tab.seesUnread(1);
  await (await request).continue({ postData: '{"is_read":"perhaps"}' });
  await tab.sees(/Your change to “Post 2” was taken back. is_read/);
  await tab.seesUnread(2);
});
