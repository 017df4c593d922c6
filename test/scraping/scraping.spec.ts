import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import which from 'which';
import { Feedlog, type User } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { Publisher } from '../support/publisher.js';
import {
  article,
  ended,
  eventTypes,
  gated,
  PARAGRAPHS,
  receiver,
  scrape,
  scraped,
  SPANISH,
} from '../support/scraping.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests({ FETCH_NETWORKS: '127.0.0.1/32' });
const site = Publisher.forTests();
const ALONE = { stages: [] };
let ann: User;
let bob: User;

beforeAll(async () => {
  [ann, bob] = await Promise.all([feedlog.user(), feedlog.user()]);
});

describe('a task', () => {
  it('goes from a request to its results, and can be replayed', async () => {
    const page = gated(site);
    const accepted = await ann.send('POST', '/scrape', { url: page.url });
    const path = `/scrape/${accepted.body.taskId}`;
    expect([accepted.status, accepted.headers.get('location')]).toEqual([202, path]);
    await until(() => page.waiting.size === 1);
    const early = await ann.ok('GET', path);
    expect(early).toMatchObject({ status: 'in_progress', stages: { seoKeywords: { status: 'pending' } } });
    expect(early.results).toEqual({});
    expect((await ann.get(`${path}/results/content`)).status).toBe(404);

    page.open();
    const task = await ended(ann, path);
    expect(task).toMatchObject({ url: page.url, status: 'completed' });
    expect(task).not.toHaveProperty('error');
    expect(task.stages).toEqual({
      seoKeywords: { status: 'completed' },
      sentimentAnalysis: { status: 'completed' },
      translation: { status: 'skipped', reason: expect.stringContaining('already in the target language') },
    });
    expect(task.results.content).toBe(`${feedlog.url}${path}/results/content`);
    expect(await ann.ok('GET', task.results.content)).toMatchObject({
      url: page.url,
      title: 'Tidal power comes to town',
      language: 'en',
      text: PARAGRAPHS.join('\n\n'),
      markdown: expect.stringContaining(PARAGRAPHS[0]!),
      html: expect.stringContaining(`<p>${PARAGRAPHS[0]}</p>`),
      renderedBy: 'http',
    });
    const { keywords } = await ann.ok('GET', task.results.seoKeywords);
    expect(keywords.length).toBeGreaterThanOrEqual(10);
    expect(keywords[0].phrase).toContain('tidal power');
    expect(await ann.ok('GET', task.results.sentimentAnalysis)).toMatchObject({ label: 'positive' });

    const history = await ann.list(`${path}/history?limit=2`);
    const types = history.map(({ type }) => type);
    expect(types.slice(0, 3)).toEqual(['ScrapeRequested', 'ScrapeStarted', 'PageScraped']);
    expect(types.filter((type) => type === 'ProcessingStageCompleted')).toHaveLength(2);
    expect(new Set(history.map(({ correlationId }) => correlationId)).size).toBe(1);
    expect(await ann.ok('GET', `${path}?at=${early.updatedAt}`)).toEqual(early);
    expect((await ann.get(`${path}?at=2000-01-01T00:00:00Z`)).status).toBe(404);
  });

  it('runs only the stages that were asked for, also from a form', async () => {
    const { url } = site.page(article());
    const alone = await scraped(ann, url, ALONE);
    expect([alone.stages, Object.keys(alone.results)]).toEqual([{}, ['content']]);
    const form = new URLSearchParams({ url, stages: 'seoKeywords' }).toString();
    const { taskId } = await ann.ok('POST', '/scrape', form, { 'content-type': 'application/x-www-form-urlencoded' });
    expect(Object.keys((await ended(ann, `/scrape/${taskId}`)).results)).toEqual(['content', 'seoKeywords']);
  });

  it.each([
    ['url', { url: undefined }],
    ['url', { url: 'ftp://127.0.0.1/file' }],
    ['url', { url: 'no address' }],
    ['render', { render: 'maybe' }],
    ['stages.0', { stages: ['summary'] }],
    ['targetLanguage', { targetLanguage: 'not a language' }],
    ['webhook', { webhook: '/relative' }],
  ])('is refused for a bad %s', async (field, fields) => {
    const { status, body } = await ann.send('POST', '/scrape', { url: site.origin, ...fields });
    expect([status, body.detail.split(':')[0]]).toEqual([400, field]);
  });

  it("is nobody else's to see or change", async () => {
    const { taskId } = await scraped(ann, site.page(article()).url, ALONE);
    for (const route of ['GET ', 'GET /history', 'GET /results/content', 'POST /retry', 'DELETE ']) {
      const [method, rest] = route.split(' ');
      expect((await bob.send(method!, `/scrape/${taskId}${rest}`)).status).toBe(404);
    }
    expect((await bob.get(`/scrape/${taskId}?at=2999-01-01T00:00:00Z`)).status).toBe(404);
    expect((await bob.get('/scrape')).text).not.toContain(taskId);
    expect((await ann.get(`/scrape/${taskId}`)).status).toBe(200);
  });

  it('keeps a result of several megabytes whole [slow]', async () => {
    const paragraphs = Array.from({ length: 12_000 }, (_, n) => `${PARAGRAPHS[n % 4]} Número ${n} 😀.`);
    const task = await scraped(ann, site.page(article(paragraphs)).url, { stages: ['seoKeywords'] });
    expect(task.status).toBe('completed');
    expect((await ann.ok('GET', task.results.content)).text === paragraphs.join('\n\n')).toBe(true);
  });

  it('reads plain text as text, in its own encoding', async () => {
    const page = site.page(Buffer.from('Un café <b>noir</b>\r\net du thé.\r\n\r\nFin.', 'latin1'));
    page.headers = { 'content-type': 'text/plain; charset=iso-8859-1' };
    expect(await ann.ok('GET', (await scraped(ann, page.url, ALONE)).results.content)).toMatchObject({
      text: 'Un café <b>noir</b>\net du thé.\n\nFin.',
      html: '<p>Un café &lt;b&gt;noir&lt;/b&gt;<br>et du thé.</p><p>Fin.</p>',
    });
  });

  it('sends the credentials in its address, and shows them nowhere', async () => {
    const page = site.page(
      article([...PARAGRAPHS, 'There is more about the turbines on <a href="next">the next page</a>.']),
    );
    const hook = receiver(site.page(''));
    const typed = (url: string) => url.replace('//', '//ann:hunter2@');
    const task = await scraped(ann, typed(page.url), { webhook: typed(hook.url) });
    const failed = await scraped(ann, typed(`${site.origin}/missing`));
    await until(() => hook.bodies.length);
    expect(page.requests[0]!.authorization).toBe(`Basic ${btoa('ann:hunter2')}`);
    expect(task.url).toBe(page.url);
    const paths = [
      '/scrape',
      task.results.content,
      `/scrape/${task.taskId}/history`,
      `/scrape/${failed.taskId}/history`,
    ];
    const answers = await Promise.all([
      ...paths.map((path) => ann.ok('GET', path)),
      feedlog.operator.ok('GET', `/admin/events?stream=task-${task.taskId}`),
    ]);
    expect(JSON.stringify([answers, hook.bodies, feedlog.output])).not.toContain('hunter2');
  });

  it('is cancelled in mid-fetch, and erased', async () => {
    const page = gated(site);
    const path = await scrape(ann, `${page.url}#erase-me`);
    await until(() => page.waiting.size === 1);
    expect((await ann.send('DELETE', path)).status).toBe(204);
    expect((await ann.get(path)).status).toBe(404);
    expect((await ann.get('/scrape')).text).not.toContain('erase-me');
    await until(() => page.waiting.size === 0, 10_000);
    await until(async () => !(await feedlog.logText()).includes('erase-me'));
  });
});

describe('a failure', () => {
  it.each([
    ['http_status', '', { status: 404 }],
    ['not_a_page', 'GIF89a\0', {}],
    ['pdf_broken', '%PDF-1.7', {}],
    ['consent_required', '<p>We use cookies to personalise this site and its adverts.</p><button>Accept</button>', {}],
    ['too_complex', '<div>'.repeat(2000), {}],
    ['blocked_address', '', { status: 302, headers: { location: 'http://127.0.0.2:1/' } }],
    ['http_status', '', { status: 503, headers: { 'retry-after': '3600' } }],
  ])('that is final (%s) is not tried again', async (code, body, fields) => {
    const page = Object.assign(site.page(body), fields);
    const task = await scraped(ann, page.url);
    expect(task).toMatchObject({ status: 'failed', error: { stage: 'scrape', code, message: expect.any(String) } });
    expect(task.stages.seoKeywords).toEqual({ status: 'skipped', reason: 'The page could not be scraped.' });
    expect(page.requests).toHaveLength(1);
  });

  it('that passes is tried again', async () => {
    const page = receiver(site.page(article()), 503);
    expect((await scraped(ann, page.url, ALONE)).status).toBe('completed');
    expect(page.requests).toHaveLength(2);
  });

  it('is redone on request, and nothing else is', async () => {
    const path = await scrape(ann, receiver(site.page(article()), 404).url);
    expect((await ended(ann, path)).status).toBe('failed');
    expect((await ann.send('POST', `${path}/retry`)).status).toBe(202);
    expect(await ended(ann, path)).toMatchObject({
      status: 'completed',
      stages: { seoKeywords: { status: 'completed' } },
    });
    expect((await ann.send('POST', `${path}/retry`)).status).toBe(409);
  });
});

describe('many tasks', () => {
  it('are one task under one Idempotency-Key, for one user and one request', async () => {
    const page = site.page(article());
    const post = (user: User, fields = {}) =>
      user.send('POST', '/scrape', { url: page.url, ...ALONE, ...fields }, { 'idempotency-key': 'once' });
    const answers = await Promise.all([post(ann), post(ann), post(ann)]);
    const { taskId } = answers[0].body;
    await ended(ann, `/scrape/${taskId}`);
    for (const { status, body } of [...answers, await post(ann)]) expect([status, body]).toEqual([202, { taskId }]);
    expect(page.requests).toHaveLength(1);
    expect((await post(ann, { render: 'never' })).status).toBe(422);
    expect((await post(bob)).body.taskId).not.toBe(taskId);
  });

  it('start in a batch, and are listed newest first', async () => {
    const user = await feedlog.user();
    const urls = [site.page(article()).url, `${site.origin}/missing`, site.page(article()).url];
    const post = () => user.ok('POST', '/scrape/batch', { urls, ...ALONE }, { 'idempotency-key': 'batch' });
    const { taskIds } = await post();
    expect(await post()).toEqual({ taskIds });
    const tasks = await Promise.all(taskIds.map((id) => ended(user, `/scrape/${id}`)));
    expect(tasks.map(({ url }) => url)).toEqual(urls);
    const last = await scraped(user, urls[0]!, ALONE);
    const listed = await user.list('/scrape?limit=3');
    expect([listed.length, listed[0]]).toEqual([4, last]);
    expect(await user.list('/scrape?status=failed')).toEqual([tasks[1]]);
    for (const bad of [[], [urls[0], 'nonsense'], Array(1001).fill(urls[0])])
      expect((await user.send('POST', '/scrape/batch', { urls: bad })).status).toBe(400);
    expect(await user.list('/scrape')).toHaveLength(4);
  });

  it("on a host that hangs hold up neither another user's page there, nor the same user's elsewhere", async () => {
    const user = await feedlog.user();
    const slow = gated(site);
    const { taskIds } = await user.ok('POST', '/scrape/batch', { urls: Array(60).fill(slow.url), ...ALONE });
    await until(() => slow.waiting.size === 5);
    const elsewhere = await loopback((_, response) => response.end(article()));
    expect((await scraped(bob, site.page(article()).url)).status).toBe('completed');
    expect((await scraped(user, elsewhere.url)).status).toBe('completed');
    expect(slow.requests).toHaveLength(5);
    expect((await user.ok('GET', `/scrape/${taskIds.at(-1)}`)).status).toBe('pending');
    slow.open();
    await until(async () => (await user.list('/scrape?status=completed&limit=100')).length === 61);
  });
});

const chromium = process.env.CHROMIUM_BIN ?? which.sync('chromium', { nothrow: true });
(chromium ? it : it.skip)(
  'reads a page made by scripts, which cannot leave FETCH_NETWORKS (needs Chromium)',
  async () => {
    const forbidden = await loopback((_, response) => response.end(), '127.0.0.2');
    const allowed = await loopback((_, response) => response.end());
    const page = site.page(`<!doctype html><title>App</title><div id="root"></div><script>
    const reach = (url) => fetch(url, { mode: 'no-cors' }).then(() => 'reached', () => 'refused');
    Promise.all([reach('${allowed.url}'), reach('${forbidden.url}')]).then((outcomes) => {
      document.getElementById('root').innerHTML = '<p>${PARAGRAPHS[0]} ' + outcomes.join(' and ') + '</p>';
    });</script>`);
    page.headers = { 'content-type': 'text/html' };
    const content = async (render: string) =>
      ann.ok('GET', (await scraped(ann, page.url, { render, ...ALONE })).results.content);
    expect(await content('auto')).toMatchObject({
      renderedBy: 'browser',
      text: `${PARAGRAPHS[0]} reached and refused`,
    });
    expect(forbidden.connections).toBe(0);
    expect(await content('never')).toMatchObject({ renderedBy: 'http', text: '' });
  },
);

const apertium = String(spawnSync('apertium', ['-l']).stdout).includes('spa-eng');
(apertium ? it : it.skip)('translates a page, and scores its translation (needs apertium-eng-spa)', async () => {
  const path = await scrape(ann, site.page(SPANISH).url);
  const { results } = await ended(ann, path);
  expect(await ann.ok('GET', results.translation)).toMatchObject({
    sourceLanguage: 'es',
    targetLanguage: 'en',
    provider: 'apertium',
    title: 'The house',
    text: expect.stringContaining('The dog eats'),
    markdown: expect.stringContaining('The dog eats'),
  });
  expect((await ann.ok('GET', results.sentimentAnalysis)).label).toBe('positive');
  expect(await eventTypes(ann, path)).not.toContain('ProcessingStageSkipped');
});

(apertium ? it : it.skip).each([{ stages: ['sentimentAnalysis'] }, { targetLanguage: 'es' }])(
  'translates a page for its sentiment alone, given %j (needs apertium-eng-spa)',
  async (options) => {
    const { results } = await scraped(ann, site.page(SPANISH).url, options);
    expect(results.translation).toBeUndefined();
    expect((await ann.ok('GET', results.sentimentAnalysis)).label).toBe('positive');
  },
);

it('skips the sentiment of a page that cannot be translated into English', async () => {
  const page = site.page(article(['この新しい家はとても素晴らしく、村の人々はみんな美しい庭を喜んでいます。']));
  const { stages } = await scraped(ann, page.url, { stages: ['sentimentAnalysis'] });
  expect(stages.sentimentAnalysis).toEqual({
    status: 'skipped',
    reason: expect.stringContaining('Japanese to English'),
  });
});

it('describes each status in OpenAPI, and each error code in the manual', async () => {
  const { paths, components } = await ann.ok('GET', '/openapi.json');
  const { schema, examples } = paths['/scrape/{taskId}'].get.responses[200].content['application/json'];
  const named = ({ $ref }) => components.schemas[$ref.split('/').at(-1)];
  const variants = named(schema).oneOf.map(named);
  expect(variants.map(({ properties }) => properties.status.enum[0])).toEqual(Object.keys(examples));
  expect(variants.map(({ required }) => required.includes('error'))).toEqual([false, false, false, true]);
  expect(paths['/scrape'].post.responses[202]).toHaveProperty('headers.Location');
  expect(named(paths['/scrape'].post.responses[202].content['application/json'].schema).required).toEqual(['taskId']);
  const manual = ['scraping', 'translation'].map((page) => readFileSync(`docs/${page}.md`, 'utf8')).join();
  for (const code of named(variants[3].properties.error).properties.code.enum) expect(manual).toContain(`\`${code}\``);
});
