import { type Browser, chromium, type Page } from 'playwright-core';
import which from 'which';
import { Faults } from '../support/faults/faults.js';
import { Feedlog } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const MARKUP = '<img src=x onerror=alert(1)>';

const faults = new Faults('job', 'poison');
const feedlog = Feedlog.forTests(faults.settings);
const publisher = Publisher.forTests();

let browser: Browser, page: Page, user;
const complaints: string[] = [];

const region = (name: string) => page.getByRole('region', { name, exact: true });
const click = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).click();
const row = (name: string) => page.getByRole('row').filter({ has: page.getByRole('cell', { name, exact: true }) });

beforeAll(async () => {
  user = await feedlog.user();
  const feed = publisher.feed([{ guid: 'held', title: 'Held' }, ...posts(1, 19)], MARKUP.replace('<', '&lt;'));
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  feed.status = 410;
  await user.ok('POST', `/source/${id}/refresh`);
  await until(async () => (await feedlog.operator.list('/admin/jobs?state=parked')).length > 0);

  browser = await chromium.launch({ executablePath: await which(process.env.CHROMIUM_BIN ?? 'chromium') });
  page = await browser.newPage();
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => / 401 /.test(message.text()) || complaints.push(message.text()));
  page.on('request', (request) => request.url().startsWith(feedlog.url) || complaints.push(request.url()));
  await page.goto(`${feedlog.url}/console/`);
});
afterAll(() => browser?.close());
afterEach(() => expect(complaints.splice(0)).toEqual([]));

it("asks for the operator's token, and keeps it over a reload", async () => {
  const signIn = async (token) => {
    await page.getByLabel("The operator's token").fill(token);
    await click('Sign in');
  };
  await signIn('wrong');
  await page.getByText("That is not the operator's token.").waitFor();
  await signIn(feedlog.operator.token);
  await row('accounts').waitFor();
  await page.reload();
  expect(await row('accounts').innerText()).toMatch(/live\s+0\s+1/);
});

it("shows a failing feed, whose publisher's text stays text", async () => {
  await region('Failing feeds').getByText('410 Gone').waitFor();
  await region('Failing feeds').getByRole('button', { name: 'feed-1' }).click();
  await region('Timeline').getByText('FeedFetched').click();
  expect(await region('Timeline').locator('pre').innerText()).toContain(MARKUP);
  expect(await page.getByText(MARKUP).count()).toBe(3);
  expect(await page.locator('main img').count()).toBe(0);
});

it('searches the log, newest first, a page at a time', async () => {
  await region('Log').getByLabel('Type').fill('EntryDiscovered');
  await click('Search');
  await click('Earlier events');
  const events = region('Log').getByRole('listitem');
  await events.nth(19).waitFor();
  await events.first().getByText('EntryDiscovered').click();
  expect(await events.first().locator('pre').innerText()).toContain('"title": "Held"');
  expect(await events.count()).toBe(20);
});

it("draws a task's events as a timeline", async () => {
  const { taskId } = await user.ok('POST', '/scrape', { url: `${publisher.origin}/missing`, render: 'never' });
  await until(async () => (await user.ok('GET', `/scrape/${taskId}`)).status === 'failed');
  await page.getByLabel('Task id or stream').fill(taskId);
  await click('Show');
  await region('Timeline').getByText('ScrapeFailed').waitFor();
  expect(await region('Timeline').innerText()).toMatch(
    /ScrapeRequested.*\+\d+\.\d+ s\s+ScrapeStarted.*ScrapeFailed.*404/s,
  );
});

it("shows a rebuild's progress until it takes over", async () => {
  faults.set('slow', true);
  await click('Rebuild entries');
  await row('entries').getByRole('progressbar').waitFor();
  faults.set('slow', false);
  await row('entries').getByRole('cell', { name: '2', exact: true }).waitFor();
  expect(await row('entries').innerText()).toContain('live');
});

it('skips a poison event, and retries a parked job', async () => {
  await user.ok('POST', '/category', { name: 'Poison' });
  await page.getByText('A bug <b>bit</b>.').waitFor();
  page.once('dialog', (dialog) => dialog.accept('Known bug'));
  await click(/^Skip /);
  await row('categories').getByText('live').waitFor();
  expect(await feedlog.operator.list('/admin/events?type=EventSkipped')).toMatchObject([
    { data: { reason: 'Known bug' } },
  ]);

  faults.set('job', false);
  await click('Retry fragile:1');
  await page.getByText('No job is parked.').waitFor();
});

it('has a policy under which no string becomes markup', async () => {
  await expect(page.evaluate((text) => (document.body.innerHTML = text), MARKUP)).rejects.toThrow(/TrustedHTML/);
  expect(await until(() => complaints.pop())).toMatch(/TrustedHTML/);
  expect((await feedlog.anonymous.get('/console')).headers.get('content-security-policy')).toContain(
    "default-src 'none'",
  );
  expect((await feedlog.anonymous.get('/console/..%2Fverifier.js')).status).toBe(404);
});
