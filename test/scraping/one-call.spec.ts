import which from 'which';
import { Feedlog, type User } from '../support/feedlog.js';
import { ENCRYPTED, pdf, type PdfLine } from '../support/generators/pdf.js';
import { Publisher } from '../support/publisher.js';
import { article, ended, gated, PARAGRAPHS, receiver } from '../support/scraping.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests({ FETCH_NETWORKS: '127.0.0.1/32', TRANSLATION_PROVIDER: 'none' });
const site = Publisher.forTests();
const elsewhere = Publisher.forTests();
const WAIT = { prefer: 'wait=60' };
const hasChromium = process.env.CHROMIUM_BIN ?? which.sync('chromium', { nothrow: true });
let ann: User;

const waited = (body: object, headers = {}) =>
  ann.ok('POST', '/scrape', { stages: [], ...body }, { ...WAIT, ...headers });

beforeAll(async () => void (ann = await feedlog.user()));

describe('Prefer: wait', () => {
  it('answers with the task and its results, as include=data does', async () => {
    const page = site.page(article().replace('<nav>', '<meta name="robots" content="noindex"><nav>'));
    page.headers = { 'content-type': 'text/html', 'x-robots-tag': 'nofollow' };
    const prefer = { prefer: 'respond-async, WAIT = 999' };
    const { status, headers, body } = await ann.send('POST', '/scrape', { url: page.url }, prefer);
    expect([status, headers.get('preference-applied'), body.status]).toEqual([200, 'wait=120', 'completed']);
    expect(Object.keys(body.data)).toEqual(['content', 'sentimentAnalysis', 'seoKeywords']);
    expect(body.data.content.metadata).toMatchObject({
      robots: 'noindex, nofollow',
      statusCode: 200,
      contentType: 'text/html',
      links: [{ url: `${site.origin}/`, text: 'Front page', rel: null }],
    });
    expect(await ann.ok('GET', body.results.content)).toEqual(body.data.content);
    expect(await ann.ok('GET', `${headers.get('location')}?include=data`)).toEqual(body);
    expect(await ann.ok('GET', headers.get('location')!)).not.toHaveProperty('data');
  });

  it('answers with a task that has failed, and waits for its retry', async () => {
    const page = Object.assign(site.page(article()), { status: 404 });
    const failed = await waited({ url: page.url });
    expect(failed).toMatchObject({ status: 'failed', error: { code: 'http_status' }, data: {} });
    page.status = 200;
    expect((await ann.ok('POST', `/scrape/${failed.taskId}/retry`, undefined, WAIT)).status).toBe('completed');
  });

  it('answers 202 when the time is up, and the task goes on', async () => {
    const page = gated(site);
    const { status, body } = await ann.send('POST', '/scrape', { url: page.url, stages: [] }, { prefer: 'wait=1' });
    expect([status, Object.keys(body)]).toEqual([202, ['taskId']]);
    page.open();
    expect((await ended(ann, `/scrape/${body.taskId}`)).status).toBe('completed');
  });

  it('answers 404 when the task is erased meanwhile', async () => {
    const page = gated(site);
    const answer = ann.send('POST', '/scrape', { url: page.url }, WAIT);
    await until(() => page.waiting.size === 1);
    const [{ taskId }] = await ann.list(`/scrape?url=${page.url}`);
    await ann.ok('DELETE', `/scrape/${taskId}`);
    expect((await answer).status).toBe(404);
  });

  it('refuses a wait that is no number, and starts nothing', async () => {
    const { url } = site.page(article());
    const { body } = await ann.send('POST', '/scrape', { url }, { prefer: 'wait=soon' });
    expect([body.status, body.detail]).toEqual([400, expect.stringMatching(/^Prefer: /)]);
    expect(await ann.list(`/scrape?url=${url}`)).toEqual([]);
  });
});

describe('a draft', () => {
  it('is read with no fetch, and its links are resolved against its url', async () => {
    const page = site.page('Published text');
    const { data } = await waited({ url: page.url, html: article(), stages: ['seoKeywords'] });
    expect(data.content).toMatchObject({
      text: PARAGRAPHS.join('\n\n'),
      renderedBy: 'none',
      metadata: { statusCode: null, links: [{ url: `${site.origin}/` }] },
    });
    expect(data.seoKeywords.keywords[0].phrase).toContain('tidal power');
    expect(page.requests).toEqual([]);
  });

  it('may be long plain text with no address, in which markup stays text', async () => {
    const text = `Use <b> & more.\n\n${'A long draft. '.repeat(30_000).trim()}`;
    const { url, data } = await waited({ text });
    expect([url, data.content.text === text]).toEqual(['about:blank', true]);
    expect(data.content.html).toMatch(/^<p>Use &lt;b&gt; &amp; more.<\/p>/);
  });

  it('counts as part of a request that has an idempotency key', async () => {
    const key = { 'idempotency-key': 'draft' };
    expect(await waited({ text: 'One' }, key)).toEqual(await waited({ text: 'One' }, key));
    await expect(waited({ text: 'Two' }, key)).rejects.toThrow('422');
  });
});

it.each([
  ['text', { html: '<p>A', text: 'A' }],
  ['text', { text: ' ' }],
  ['headers', { text: 'A', headers: { cookie: 'a=1' } }],
  ['render', { html: '<p>A', render: 'always' }],
  ['stages', { html: '<p>A', stages: ['screenshot'] }],
  ['screenshot', { screenshot: { fullPage: true } }],
  ['screenshot.width', { stages: ['screenshot'], screenshot: { width: 99_999 } }],
  ['webhookData', { webhookData: true }],
  ['headers', { headers: { Host: 'hidden' } }],
  ['headers', { headers: { 'X-Key': 'hidden\r\nX-Other: b' } }],
  ['headers', { headers: { 'Cookie: hidden': '' } }],
])('refuses, naming %s, %j', async (field, fields) => {
  const { body } = await ann.send('POST', '/scrape', { url: site.origin, ...fields });
  expect([body.status, body.detail.split(':')[0]]).toEqual([400, field]);
  expect(body.detail).not.toContain('hidden');
});

it("sends headers to the page's origin only, and shows them to nobody", async () => {
  const end = elsewhere.page(article());
  const start = Object.assign(site.page(''), { status: 302, headers: { location: end.url } });
  const { taskId, status } = await waited({ url: start.url, headers: { Cookie: 'id=unseen', 'X-Key': 'unseen' } });
  expect(status).toBe('completed');
  expect(start.requests).toMatchObject([{ cookie: 'id=unseen', 'x-key': 'unseen' }]);
  const shown = await Promise.all([
    ...[`/scrape/${taskId}/history`, `/scrape/${taskId}?include=data`, '/user/export'].map((path) =>
      ann.ok('GET', path),
    ),
    feedlog.operator.ok('GET', `/admin/events?stream=task-${taskId}`),
  ]);
  expect(JSON.stringify([end.requests, shown, feedlog.output])).not.toContain('unseen');
});

it('posts the results to a webhook that asks for them', async () => {
  const hook = receiver(site.page(''));
  const task = await waited({ url: site.page(article()).url, webhook: hook.url, webhookData: true });
  await until(() => hook.bodies.length === 1);
  expect(JSON.parse(hook.bodies[0]!).data).toEqual(task);
});

it('keeps the document and the whole page on request', async () => {
  const { url } = site.page(article());
  expect((await waited({ url })).data.content).not.toHaveProperty('rawHtml');
  const { content } = (await waited({ url, rawHtml: true, wholePage: true })).data;
  expect(content).toMatchObject({ rawHtml: article(), text: expect.stringMatching(/^Front page.*reserved$/s) });
});

it("lists a user's own tasks for one address", async () => {
  elsewhere.page(article(), '/');
  const [first, second] = [await waited({ url: elsewhere.origin }), await waited({ url: `${elsewhere.origin}/` })];
  const path = `/scrape?limit=1&url=${elsewhere.origin}`;
  expect((await ann.list(path)).map(({ taskId }) => taskId)).toEqual([second.taskId, first.taskId]);
  expect(await (await feedlog.user()).list(path)).toEqual([]);
});

describe('a PDF', () => {
  const REPORT: PdfLine[][] = [
    [
      ['Tidal power', 72, 20],
      ['The harbour council has opened a self-hosted station under the old stone', 110],
      ['bridge, and its turbines supply the hospital and the school with clean elec-', 122],
      ['tricity. The engineers say that the records of this station are also self-', 134],
      ['hosted.', 146],
      ['Bills fell by <ten> percent.', 170],
    ],
    [],
    [
      ['Costs', 72, 14],
      ['They were low.', 100],
    ],
  ];
  const served = (body: Uint8Array | string, type = 'application/pdf') =>
    Object.assign(site.page(body), { headers: { 'content-type': type } }).url;

  it('gives its text, title, headings, links and pages', async () => {
    const annotations = '<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (https://tides.example/) >> >>';
    const url = served(pdf(REPORT, { info: '/Title (Annual report) /Author (The council)', annotations }));
    const { data, stages } = await waited({ url, stages: ['screenshot'] });
    expect(data.content).toMatchObject({
      title: 'Annual report',
      author: 'The council',
      language: 'en',
      markdown: expect.stringMatching(/^# Tidal power\n\n/),
      html: expect.stringContaining('<p>Bills fell by &lt;ten&gt; percent.</p>'),
      metadata: {
        pages: 3,
        pagesWithoutText: [2],
        headings: [
          { level: 1, text: 'Tidal power' },
          { level: 2, text: 'Costs' },
        ],
        links: [{ url: 'https://tides.example/' }],
      },
    });
    expect(data.content.text.split('\n\n')[1]).toBe(
      'The harbour council has opened a self-hosted station under the old stone bridge, and its turbines supply the ' +
        'hospital and the school with clean electricity. The engineers say that the records of this station are also self-hosted.',
    );
    expect(stages.screenshot).toEqual({ status: 'skipped', reason: 'A PDF has no screenshot.' });
  });

  it("is told by its bytes, may pass a page's size, and takes its first page's heading for a title that names a file", async () => {
    const file = pdf([...REPORT, [['Index', 72, 30]]], {
      info: `/Title (Microsoft Word - draft.docx)${' '.repeat(11 * 1024 * 1024)}`,
    });
    expect((await waited({ url: served(file, 'application/octet-stream') })).data.content.title).toBe('Tidal power');
  });

  it('may use a standard Japanese encoding', async () => {
    const url = served(pdf([[[Buffer.from('93fa967b8cea', 'hex'), 72]]]));
    expect((await waited({ url })).data.content.text).toBe('日本語');
  });

  it.each([
    ['pdf_no_text', pdf([[], []])],
    ['pdf_encrypted', pdf(REPORT, { trailer: ENCRYPTED })],
    ['pdf_broken', pdf(REPORT).subarray(0, 200)],
    ['pdf_broken', ''],
    ['too_complex', pdf(Array(2001).fill([]))],
  ])('fails with %s', async (code, file) => {
    expect((await waited({ url: served(file) })).error).toMatchObject({ stage: 'scrape', code });
  });

  (hasChromium ? it : it.skip)('is read even if the browser was asked for (needs Chromium)', async () => {
    const { data } = await waited({ url: served(pdf(REPORT)), render: 'always' });
    expect(data.content).toMatchObject({ renderedBy: 'http', metadata: { pages: 3 } });
  });
});

(hasChromium ? it : it.skip)(
  'takes a screenshot as a PNG, with images, when it is named (needs Chromium)',
  async () => {
    const image = site.page('GIF89a');
    const { url } = site.page(`${article()}<div style="height: 20000px"></div><img loading="lazy" src="${image.url}">`);
    const { results, data } = await waited({ url, stages: ['screenshot'], screenshot: { width: 400, fullPage: true } });
    expect(data.screenshot).toMatchObject({ width: 400, height: 10_000 });
    expect(data.screenshot.pageHeight).toBeGreaterThan(20_000);
    expect(image.requests).toHaveLength(1);
    const response = await fetch(results.screenshot, { headers: { authorization: `Bearer ${ann.token}` } });
    const png = Buffer.from(await response.arrayBuffer());
    expect([response.headers.get('content-type'), png.toString('latin1', 1, 4)]).toEqual(['image/png', 'PNG']);
    expect(png.toString('base64')).toBe(data.screenshot.png);
    expect((await ann.send('POST', '/userfeeds', { url, stages: ['screenshot'] })).status).toBe(400);
  },
);

it('answers those who wait with 202 when the server stops', async () => {
  const page = gated(site);
  const answer = ann.send('POST', '/scrape', { url: page.url }, WAIT);
  await until(() => page.waiting.size === 1);
  expect([await feedlog.stop(), (await answer).status]).toEqual([0, 202]);
});
