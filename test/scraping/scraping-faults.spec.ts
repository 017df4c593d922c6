import { once } from 'node:events';
import { Feedlog } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { Publisher } from '../support/publisher.js';
import { article, ended, eventTypes, gated, receiver, scrape, scraped, SPANISH } from '../support/scraping.js';
import { until } from '../support/until.js';

const site = Publisher.forTests();
const feedlog = new Feedlog({ RATE_LIMIT: 'on', CHROMIUM_BIN: '/no/chromium', TRANSLATION_PROVIDER: 'libretranslate' });
const ALONE = { stages: [] };

beforeAll(() => {
  feedlog.settings.TRANSLATION_URL = site.origin;
  return feedlog.start();
});
afterAll(() => feedlog.destroy());

it('finishes other stages beside a translation that hangs and then fails, and retries only what depends on it', async () => {
  const user = await feedlog.user();
  const provider = site.page('', '/translate');
  let refuse: (() => void) | undefined;
  provider.handler = (_, response) => (refuse = () => response.writeHead(403).end('{"error":"Invalid API key"}'));
  const page = site.page(SPANISH);
  const path = await scrape(user, page.url);
  await until(async () => refuse && (await user.ok('GET', path)).results.seoKeywords);
  expect(await user.ok('GET', path)).toMatchObject({
    status: 'in_progress',
    stages: { translation: { status: 'in_progress' }, sentimentAnalysis: { status: 'pending' } },
  });

  refuse!();
  const failed = await ended(user, path);
  expect(failed).toMatchObject({
    error: { stage: 'translation', code: 'translation_unauthorized' },
    stages: { translation: { reason: failed.error.message }, sentimentAnalysis: { status: 'skipped' } },
  });
  expect(Object.keys(failed.results)).toEqual(['content', 'seoKeywords']);

  provider.handler = (_, response) => response.end('{"translatedText":"It is awful and sad."}');
  await user.ok('POST', `${path}/retry`);
  const { status, results } = await ended(user, path);
  expect([status, (await user.ok('GET', results.sentimentAnalysis)).label]).toEqual(['completed', 'negative']);
  expect((await eventTypes(user, path)).filter((type) => type === 'ProcessingStageCompleted')).toHaveLength(3);
  expect(page.requests).toHaveLength(1);
});

it('says how to install the browser that a page needs', async () => {
  const { error } = await scraped(await feedlog.user(), site.page(article()).url, { render: 'always' });
  expect(error).toMatchObject({ code: 'browser_missing', message: expect.stringContaining('apt install chromium') });
});

it('lets a page wait for a busy host without using up an attempt, until it is erased', async () => {
  const user = await feedlog.user();
  const busy = await loopback(({ url }, response) =>
    response.writeHead(url === '/robots.txt' ? 404 : 429, { 'retry-after': '60' }).end(),
  );
  const waiting = async (url: string) => {
    const { taskId } = await user.ok('POST', '/scrape', { url });
    return until(async () =>
      (await feedlog.operator.list('/admin/jobs')).find(({ id, error }) => id.includes(taskId) && error),
    );
  };
  expect(await waiting(`${busy.url}/first`)).toMatchObject({ attempts: 1, error: expect.stringContaining('429') });
  expect(await waiting(`${busy.url}/second`)).toMatchObject({ attempts: 0, error: expect.stringContaining('to wait') });
  expect(busy.requests.map(({ url }) => url)).toEqual(['/robots.txt', '/first']);

  for (const { taskId } of await user.list('/scrape')) await user.ok('DELETE', `/scrape/${taskId}`);
  await until(async () => (await feedlog.operator.list('/admin/jobs')).every(({ owner }) => owner !== user.id));
});

it('finishes what a kill cut short and repeats nothing, also when MongoDB is lost [slow]', async () => {
  const user = await feedlog.user();
  const [done, hook] = [site.page(article()), receiver(site.page(''))];
  const finished = await scrape(user, done.url, { webhook: hook.url });
  await until(async () => (await eventTypes(user, finished)).includes('WebhookDelivered'));
  const before = await user.list(`${finished}/history`);
  const erased = await scrape(user, site.page(article()).url, ALONE);
  await user.ok('DELETE', erased);

  const [page, lateHook] = [gated(site), gated(site, '')];
  const fetching = await scrape(user, page.url);
  const notifying = await scrape(user, site.page(article()).url, { webhook: lateHook.url, ...ALONE });
  for (const flags of [[], ['--afresh']]) {
    await until(() => page.waiting.size === 1 && lateHook.waiting.size === 1);
    const hungUp = Promise.all([...page.waiting, ...lateHook.waiting].map((response) => once(response, 'close')));
    await feedlog.stop('SIGKILL');
    await hungUp;
    await feedlog.start(...flags);
  }
  page.open();
  lateHook.open();
  expect((await ended(user, fetching)).status).toBe('completed');
  await until(async () => (await eventTypes(user, notifying)).includes('WebhookDelivered'));
  await until(async () => {
    const jobs = await feedlog.operator.list('/admin/jobs');
    return !jobs.some(({ id }) => id.includes(finished.split('/').at(-1)));
  });
  expect([done.requests.length, hook.requests.length]).toEqual([1, 1]);
  expect(await user.list(`${finished}/history`)).toEqual(before);
  expect((await user.list('/scrape')).map(({ status }) => status)).toEqual(Array(3).fill('completed'));
});

it("holds a user to a quota, and serves another's one page ahead of their thousands", async () => {
  const [greedy, modest] = await Promise.all([feedlog.user(), feedlog.user()]);
  const body = { urls: Array(1000).fill(gated(site).url), ...ALONE };
  const post = (key: string) => greedy.send('POST', '/scrape/batch', body, { 'idempotency-key': key });
  const keys = ['a', 'b', 'c'];
  const answers = await Promise.all(keys.map(post));
  expect(answers.map(({ status }) => status).sort()).toEqual([202, 202, 429]);
  const refused = await greedy.send('POST', '/scrape', { url: site.origin });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '30']);
  expect(refused.body.detail).toContain('2000 unfinished tasks');
  await until(async () => (await feedlog.operator.list('/admin/sagas')).every(({ lag }) => lag === 0));
  expect((await greedy.send('POST', '/userfeeds', { url: site.origin })).status).toBe(429);
  expect(await greedy.list('/userfeeds')).toEqual([]);
  await modest.ok('POST', '/userfeeds', { url: site.page(article()).url });
  const first = answers.findIndex(({ status }) => status === 202);
  expect((await post(keys[first]!)).body).toEqual(answers[first]!.body);
  expect((await scraped(modest, site.page(article()).url, ALONE)).status).toBe('completed');
});
