import { AxeBuilder } from '@axe-core/playwright';
import type { Browser, Page } from 'playwright-core';
import { startNginx } from '../support/clients/nginx.js';
import { freePort } from '../support/databases/mongod.js';
import { Faults } from '../support/faults/faults.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { launchBrowser } from './support/browser.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const [PORT, PROXY_PORT] = [String(await freePort()), await freePort()];
/** The browser reaches the server only through nginx, and under a prefix. */
const BASE = `http://127.0.0.1:${PROXY_PORT}/feedlog/`;

const faults = new Faults('job', 'poison');
const feedlog = new Feedlog({ ...faults.settings, PORT, TRANSLATION_PROVIDER: 'none' });
const publisher = Publisher.forTests();

let browser: Browser, page: Page, user: User, stopProxy: () => unknown;
const complaints: string[] = [];

const open = (view: string) => page.goto(`${BASE}console#/${view}`);
const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
const link = (name: string) => page.getByRole('link', { name, exact: true });
const item = (text: string) => page.getByRole('listitem').filter({ has: page.getByText(text, { exact: true }) });
const events = () => page.getByRole('region', { name: 'Events' }).getByRole('listitem');
const focused = () => page.evaluate(() => document.activeElement!.tagName);

async function scrape(url: string) {
  const { taskId } = await user.ok('POST', '/scrape', { url, render: 'never' });
  await until(async () => /completed|failed/.test((await user.ok('GET', `/scrape/${taskId}`)).status));
  return taskId;
}

beforeAll(async () => {
  await feedlog.start();
  const location = `location /feedlog/ { proxy_pass ${feedlog.url}/; }`;
  stopProxy = await startNginx(feedlog.dataDir, `server { listen 127.0.0.1:${PROXY_PORT}; ${location} }`);
  user = await feedlog.user('reader');
  const feed = publisher.feed([{ guid: 'held', title: 'Held' }, ...posts(1, 39)], MARKUP.replace('<', '&lt;'));
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  feed.status = 410;
  await user.ok('POST', `/source/${id}/refresh`);
  await scrape(`${publisher.origin}/Missing?token=hidden`);
  await scrape(publisher.page(`<title>A page</title><p>${'The garden is lovely in spring. '.repeat(30)}`).url);
  await until(async () => (await feedlog.operator.list('/admin/jobs?state=parked')).length > 0);

  browser = await launchBrowser();
  page = await (await browser.newContext()).newPage();
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => /Failed to load resource/.test(message.text()) || complaints.push(message.text()));
  page.on('request', (request) => request.url().startsWith(BASE) || complaints.push(request.url()));
  await page.goto(`${BASE}console/`);
  await signIn(feedlog.operator.token!);
  await link('Users').waitFor();
});
afterAll(async () => {
  await browser?.close();
  await stopProxy?.();
  await feedlog.destroy();
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));

async function signIn(token: string) {
  await page.getByLabel("The operator's token").fill(token);
  await page.keyboard.press('Enter');
}

it("takes only the operator's token, and keeps it over a reload", async () => {
  expect(feedlog.output).toContain(`${feedlog.url}/console`);
  await button('Sign out').click();
  await signIn(user.token!);
  await page.getByText("That is not the operator's token.").waitFor();
  await signIn(feedlog.operator.token!);
  await link('Users').waitFor();
  await page.reload();
  expect(await item('accounts').innerText()).toMatch(/live\s+lag 0/);
});

it("counts failing feeds, and opens one on its failure, with the publisher's text as text", async () => {
  await open('feeds');
  await page.getByText('1 feed is failing.').waitFor();
  await link(MARKUP).click();
  expect(await events().first().locator('pre').innerText()).toContain('"type": "FeedGone"');
  expect(await page.locator('main img').count()).toBe(0);
});

it('finds tasks by address and status, without their tokens, and tells skipped stages from completed ones', async () => {
  await open('tasks');
  const [skipped, completed] = [page.getByText('translation: skipped'), page.getByText('seoKeywords: completed')];
  const colours = await Promise.all(
    [skipped, completed].map((each) => each.evaluate((e) => getComputedStyle(e).color)),
  );
  expect(colours[0]).not.toBe(colours[1]);
  await page.getByLabel('Part of an address').fill('missing');
  await page.getByLabel('Status').selectOption('Failed');
  await button('Search').click();
  await skipped.waitFor({ state: 'detached' });
  await link(`${publisher.origin}/Missing?…`).click();
  await page.getByText('ScrapeFailed').waitFor();
  expect((await events().allInnerTexts()).join()).toMatch(/ScrapeRequested.*\+\d\.\d+ s\s+ScrapeStarted.*404/s);
  expect(await feedlog.operator.list('/admin/tasks?q=hidden')).toEqual([]);
  expect(await feedlog.operator.list('/admin/tasks?limit=1')).toEqual(await feedlog.operator.list('/admin/tasks'));
});

it('searches the log by an offered type, and drops the filters for a correlation link', async () => {
  await open('log');
  await page.getByLabel('Type').selectOption('EntryDiscovered');
  await page.getByLabel('Since').fill('2020-01-01T00:00');
  await button('Search').click();
  await page.getByText('UserRegistered', { exact: true }).and(page.locator('b')).waitFor({ state: 'detached' });
  await button('Earlier events').press('Enter');
  await events().nth(39).waitFor();
  expect([await events().count(), await focused()]).toEqual([40, 'SECTION']);
  await events().first().locator('summary').click();
  await link('All that its request caused').click();
  await events().getByText('SourceAdded').waitFor();
  expect([await page.getByLabel('Type').inputValue(), await page.getByLabel('Since').inputValue()]).toEqual(['', '']);
});

it('adds new events to an open timeline', async () => {
  await open(`timeline?stream=account-${user.id}`);
  await events().getByText('UserRegistered').waitFor();
  await user.ok('POST', '/apikeys', { name: 'New' });
  await events().getByText('ApiKeyCreated').waitFor();
  expect(await events().count()).toBe(3);
});

it('starts one rebuild on a double click, and shows its progress on a phone until it takes over', async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  await open('');
  faults.set('slow', true);
  await button('Rebuild entries').dblclick({ delay: 60 });
  const { x, width } = (await button('Cancel the rebuild of entries').boundingBox())!;
  expect(x + width).toBeLessThan(390);
  await item('entries').getByRole('progressbar').waitFor();
  expect(await focused()).not.toBe('BODY');
  faults.set('slow', false);
  await item('entries').getByText('generation 2').waitFor();
  expect(await feedlog.operator.list('/admin/events?stream=operator-actions')).toMatchObject([
    { data: { action: 'rebuild', targets: ['entries'] } },
  ]);
  await page.setViewportSize({ width: 1280, height: 800 });
});

it('skips a poison event and retries a parked job, by keyboard', async () => {
  await open('');
  await user.ok('POST', '/category', { name: 'Poison' });
  await page.getByText('A bug <b>bit</b>.').waitFor();
  await button('Skip the event in categories').press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('Known bug\n');
  await item('categories').getByText('live').waitFor();
  expect(await focused()).toBe('LI');
  expect(await feedlog.operator.list('/admin/events?type=EventSkipped')).toMatchObject([
    { data: { reason: 'Known bug' } },
  ]);

  faults.set('job', false);
  await button('Retry fragile:1').press('Enter');
  await page.getByText('No job is parked.').waitFor();
  expect(await focused()).toBe('SECTION');
  await until(async () => (await feedlog.operator.list('/admin/jobs?kind=fragile')).length === 0);
});

it('invites, limits, disables and deletes a user, and takes a double click for one', async () => {
  const guest = await feedlog.user('guest');
  await open('users');
  await button('Invite someone').click();
  const { search } = new URL(await page.getByLabel('Address of the invitation').inputValue());
  const opened = await fetch(`${BASE}user${search}`, { redirect: 'manual' });
  expect(new URL(opened.headers.get('location')!, opened.url).href).toBe(`${BASE}#/invitation/${search.split('=')[1]}`);
  await page.keyboard.press('Escape');

  await button('Quota of guest').dblclick();
  await page.getByLabel('MiB').fill('5');
  await button('Save').click();
  await item('guest').getByText('0 B of 5 MiB').waitFor();
  await button('Password of guest').click();
  await page.getByLabel('New password').fill('another password');
  await button('Reset the password').click();
  await page.getByText('guest has a new password.').waitFor();
  await button('Disable guest').click();
  await button('Enable guest').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  const login = await guest.send('POST', '/token', { username: 'guest', password: 'another password' });
  expect(login.body.detail).toMatch(/disabled/);
  await button('Delete guest').click();
  await button('Delete for good').click();
  await item('guest').waitFor({ state: 'detached' });
  expect(await focused()).not.toBe('BODY');
});

it('prunes only after a dry run', async () => {
  const { id } = await user.ok('POST', '/source', { url: publisher.feed(posts(1, 3)).url });
  await user.ok('DELETE', `/source/${id}`);
  await open('storage');
  await button('Dry run').click();
  await page.getByText('A prune would remove 1 feed and 3 entries').waitFor();
  await button('Prune').click();
  await button('Prune for good').click();
  await page.getByText('Removed 1 feed and 3 entries').waitFor();
  expect(await feedlog.operator.ok('POST', '/admin/prune', { dryRun: true })).toMatchObject({ feeds: 0 });
});

it.each([
  [1280, 'light'],
  [390, 'dark'],
] as const)('fits %i px in %s colours, with no serious finding by axe', async (width, colorScheme) => {
  await page.setViewportSize({ width, height: 800 });
  await page.emulateMedia({ colorScheme });
  for (const view of ['', 'feeds', 'tasks', 'log', 'timeline?stream=feed-1&order=newest', 'users', 'storage']) {
    await open(view);
    await page.locator('main section :is(li, form)').first().waitFor();
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const found = serious.map(({ id, nodes }) => [id, nodes[0]!.html]);
    const pageWidth = await page.evaluate(() => document.documentElement.scrollWidth);
    expect({ view, found, pageWidth }).toEqual({ view, found: [], pageWidth: width });
  }
});

it('warns while the server is frozen', async () => {
  await open('');
  await item('accounts').getByText('live').waitFor();
  feedlog.process.kill('SIGSTOP');
  try {
    await page.getByRole('alert').getByText('may be out of date').waitFor();
    expect(await page.getByText('live', { exact: true }).count()).toBe(0);
  } finally {
    feedlog.process.kill('SIGCONT');
  }
  await page.getByRole('alert').waitFor({ state: 'detached' });
});

it('loads the earlier events that were asked for while the server was down, once it is back [slow]', async () => {
  await open('log?type=EntryDiscovered');
  await button('Earlier events').waitFor();
  await feedlog.stop();
  await button('Earlier events').click();
  await page.getByText('may be out of date').waitFor();
  await feedlog.start();
  await events().nth(39).waitFor();
  await page.getByRole('alert').waitFor({ state: 'detached' });
  expect(await events().count()).toBe(40);
});

it('has a policy under which no string becomes markup', async () => {
  await expect(page.evaluate((text) => (document.body.innerHTML = text), MARKUP)).rejects.toThrow(/TrustedHTML/);
  expect(await until(() => complaints.pop())).toMatch(/TrustedHTML/);
});
