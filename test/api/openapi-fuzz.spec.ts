// FUZZ_SCALE=20 sends twenty times as many inputs, and FUZZ_SEED=2 others.
import fc, { type Arbitrary } from 'fast-check';
import type { Client } from '../support/client.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { type FullAccount, fullAccount, iconKey } from '../support/full-account.js';
import {
  fullStarredItems,
  oddFeed,
  oddJsonFile,
  oddOpml,
  refusedAddress,
} from '../support/generators/generated-files.js';
import {
  garbled,
  near,
  oddInside,
  oddKey,
  oddText,
  oddValue,
  SCALE,
  SEED,
  tampered,
} from '../support/generators/generated-input.js';
import { type Field, type Route, routesOf, type Values } from '../support/generators/openapi.js';
import { WEB_READER_ROUTES } from '../support/generators/web-reader-routes.js';
import { hubCallback, reachableByHubs } from '../support/hub.js';
import { importEnded } from '../support/imports.js';
import { opml, outline, posts, Publisher, rss } from '../support/publisher.js';
import { ALL, longId, READ, STARRED } from '../support/clients/reader-app.js';
import { until } from '../support/until.js';

const INPUTS_FOR_A_FIELD = 3 * SCALE;
/** A file has many fields of its own. */
const INPUTS_FOR_A_FILE = 15 * SCALE;
const TIMEOUT = 240_000 * SCALE;

/** Routes that take away what others need come last, in this order. */
const LAST = [
  'POST /reader/api/0/rename-tag',
  'POST /reader/api/0/subscription/edit',
  'DELETE /feed/{entryId}/comments/{id}',
  'DELETE /source/{id}',
  'DELETE /crawl/{crawlId}',
];
const ENDINGS = ['POST /resetpassword', 'DELETE /token', 'DELETE /user'];
/** These succeed only when something is broken or under way, which the operator's tests arrange. */
const NEEDS_TROUBLE = /\/skip$|\/admin\/jobs\/.*retry|^DELETE \/admin/;

const feedlog = Feedlog.forTests({
  TRANSLATION_PROVIDER: 'none',
  ICON_HOSTS: 'feed',
  CHROMIUM_BIN: '/no/browser',
  ...(await reachableByHubs()),
});
const publisher = Publisher.forTests();

let routes: Route[];
/** The Google Reader routes have an account of their own, so that each API finds things to delete. */
let accounts: { native: FullAccount; app: FullAccount };
let consumers: Record<'projections' | 'sagas', string[]>;
let invitation: string;
let icon: string;
let callback: Awaited<ReturnType<typeof hubCallback>>;
/** JSON files that can be imported. */
let archives: string[];
let mediaKey: string;
/** The id of a source of that kind. */
let watchedPage: string;
/** Of a session that the requests here may end. */
let sessionCookie: string;
/** Of a share that no request here revokes. */
let shareKey: string;
/** The id of an account that the operator may change. */
let bystander: string;
let inputs = 0;

beforeAll(async () => {
  routes = [...(await routesOf(feedlog.anonymous)), ...WEB_READER_ROUTES];
  const [native, app] = await Promise.all(['native', 'app'].map((word) => fullAccount(feedlog, publisher, word)));
  accounts = { native: native!, app: app! };
  const names = async (kind: string) => (await feedlog.operator.list(`/admin/${kind}`)).map(({ name }) => name);
  consumers = { projections: await names('projections'), sagas: await names('sagas') };
  invitation = (await feedlog.operator.ok('POST', '/admin/invitations')).code;
  icon = await iconKey(feedlog, publisher);
  callback = await hubCallback(feedlog, publisher);
  shareKey = (await accounts.app.user.ok('POST', '/shares', { name: 'All' })).url.split('key=')[1];
  const other = await feedlog.user();
  bystander = other.id;
  sessionCookie = `feedlog_session=${other.token}`;
  archives = [fullStarredItems(accounts.app.urls.feed), (await accounts.app.user.get('/user/export')).text];
  const { urls } = await accounts.native.user.ok('POST', '/media', { urls: [publisher.page('GIF89a', '/a.gif').url] });
  watchedPage = (await accounts.native.user.ok('POST', '/source', { url: accounts.native.urls.page, kind: 'page' })).id;
  mediaKey = urls[0].replace('media/', '');
}, TIMEOUT);

afterAll(() => void (SCALE > 1 && console.info(`${inputs} inputs, from seed ${SEED}`)));

const accountFor = ({ path }: Route) => (path.startsWith('/reader/') ? accounts.app : accounts.native);
const isAddress = (route: Route, name: string) =>
  ['url', 'urls', 'webhook', 'quickadd', 'file'].includes(name) || (name === 's' && route.path.endsWith('/edit'));
const isNeeded = (route: Route, { name, required }: Field) =>
  required || `${route.name} ${name}` === 'POST /scrape url';

/** Values that work, the surest first. */
function realValues(route: Route, { name, schema }: Field): unknown[] {
  const { user, urls, category, label, sources, entries, comments, operation, key, tasks } = accountFor(route);
  const streams = sources.map((id) => `feed/${id}`);
  const feed = () => publisher.feed(posts(1, 2)).url;
  const times = ['2999-01-01T00:00:00Z', '0000-01-01T00:00:00+23:59', '9999-12-31T23:59:59.999999-23:59'];
  const onRoute: Record<string, unknown[]> = {
    'user username': ['newcomer', user.username],
    'user invitation': [invitation],
    'apikeys id': [key.id],
    'icons key': [icon],
    'websub key': [callback.key],
    'websub hub.mode': ['denied', 'subscribe', 'unsubscribe'],
    'websub hub.topic': [callback.topic],
    'websub hub.challenge': ['Some text'],
    'websub hub.lease_seconds': [3600, ''],
    'websub file': [rss(posts(2, 3))],
    'import file': [...archives, opml([outline(urls.feed)])],
    'media key': [mediaKey],
    'media Range': ['bytes=0-1', 'bytes=-2', 'bytes=3-'],
    'session Cookie': [sessionCookie],
    'session Feedlog-Client': ['web'],
    'session Sec-Fetch-Site': ['same-origin', 'cross-site'],
    'rules id': [accountFor(route).rule],
    'rules pattern': [{ field: 'title', regex: '(?i)post' }, { field: ['text', 'tag'], regex: '\\d+' }, null],
    'rules except': [{ field: 'url', regex: '1$' }],
    'rules actions': [{ read: true }, { star: true, bookmark: false, label: 'Some text', webhook: urls.page }],
    'import id': [accountFor(route).importId],
    'import url': [feedlog.url, publisher.origin],
    'shares id': [accountFor(route).share.id],
    'shared.atom key': [shareKey],
    'category id': [category],
    'labels name': [accountFor(route).entryLabel],
    'source id': sources,
    'source kind': ['feed', 'page', 'links'],
    'feed id': route.method === 'GET' ? [...sources, ...entries] : comments,
    'v2 id': [accountFor(route).crawlId],
    'crawl include': route.method === 'GET' ? ['data'] : ['^/1', 'html$'],
    'map include': ['^/1', 'html$'],
    'scrape name': ['content', 'sentimentAnalysis'],
    'category name': [`Made by ${route.method}`],
    'admin id': route.method === 'PUT' ? [bystander] : route.path.includes('/entries/') ? [user.id] : ['none'],
    'admin name': route.path.includes('sagas') ? consumers.sagas : consumers.projections,
    ...(route.method === 'GET' && { 'reader r': ['o', 'n', 'd'] }),
    'reader s': /tag$/.test(route.path) ? [label] : route.path.endsWith('edit') ? streams : [ALL, label, ...streams],
  };
  const anywhere: Record<string, () => unknown[]> = {
    'username Email': () => [user.username],
    'password Passwd': () => [PASSWORD],
    'name title message t reason event Idempotency-Key': () => ['Some text'],
    'url urls webhook quickadd': () => [
      ...(/^\/(map|v2)/.test(route.path) ? [urls.page] : []),
      feed(),
      ...Object.values(urls),
    ],
    file: () => [opml([outline(feed())])],
    'category categoryId': () => [category],
    source: () => sources,
    'label labels': () => [accountFor(route).entryLabel],
    'entryId feed ids': () => entries,
    i: () => [...entries, ...entries.map(longId)],
    parent: () => comments,
    operation: () => [operation],
    taskId: () => (route.path.endsWith('retry') ? tasks.toReversed() : tasks),
    'at since until expiresAt': () => times,
    'ot nt ts n': () => ['2', '1700000000', '1700000000000000', '0', '0.5', '9'.repeat(20)],
    'path a r xt it': () => [STARRED, READ, ALL, label, ...streams],
    dest: () => ['user/-/label/Renamed'],
    q: () => ['post', '"post 1" -app', 'po*', '-post'],
    'if-match': () => ['*', '"0-0"'],
    targetLanguage: () => ['es', 'pt-BR'],
    'actor user': () => [user.id, 'operator'],
    stream: () => ['feed-1', '$all'],
    'type kind correlationId': () => ['FeedFetched,EntryDiscovered'],
    'cursor c asOf': () => [''],
    limit: () => [1, 2],
    'userAgent cookie': () => ['name=value', null],
    pollMinutes: () => [30, null],
    selector: () => ['a', 'main p, #price', 'a:not([rel])'],
    paused: () => [false, 'false'],
    quotaBytes: () => [2 ** 40, null],
    olderThanDays: () => [90, '0.5'],
    'private is_read is_starred is_bookmarked content includePrivate fullText dryRun disabled wholePage rawHtml':
      () => [true, 'false'],
    crawlId: () => [accountFor(route).crawlId],
    'exclude includePaths excludePaths search': () => ['^/1', 'html$'],
    'maxDepth maxDiscoveryDepth delay delaySeconds': () => [0],
    'maxConcurrency timeout': () => [5000],
    'subdomains ignoreQuery includeSubdomains ignoreQueryParameters allowSubdomains crawlEntireDomain': () => [
      true,
      false,
    ],
    'regexOnFullURL ignoreInvalidURLs onlyMainContent fastMode': () => [true, false],
    formats: () => [
      'markdown',
      'links',
      { type: 'rawHtml' },
      { type: 'screenshot', fullPage: true, viewport: { width: 400, height: 400 } },
    ],
    scrapeOptions: () => [{ formats: ['html', { type: 'links' }], onlyMainContent: false, headers: { Cookie: 'a=1' } }],
    'html text': () => ['<p>A draft'],
    headers: () => [{ Cookie: 'a=1' }],
    screenshot: () => [{ fullPage: true, width: 400, height: 400 }],
    webhookData: () => [false, true],
    Prefer: () => ['wait=0', 'respond-async'],
  };
  const found =
    onRoute[`${route.path.split('/')[1]} ${name}`] ??
    Object.entries(anywhere).find(([names]) => names.split(' ').includes(name))?.[1]() ??
    (schema.items ?? schema).enum;
  // It might be an address, which must never be left to chance.
  if (!found) throw new Error(`${route.name} has a new field, ${name}. Give it real values.`);
  return found;
}

/** The values without which a field is refused before its own value is looked at. */
function companionsOf(route: Route, field?: Field): Values {
  const login = { username: 'reader', password: PASSWORD };
  const companions: Record<string, Values> = {
    'POST /source selector': { kind: 'links', url: accounts.native.urls.page },
    'PUT /source/{id} selector': { id: watchedPage },
    'PUT /source/{id} username': login,
    'PUT /source/{id} password': login,
  };
  return field?.name === 'screenshot' ? { stages: ['screenshot'] } : (companions[`${route.name} ${field?.name}`] ?? {});
}

/** What Feedlog may fetch is on the publisher, or is refused. */
function addresses(): Arbitrary<unknown> {
  const here = oddText.map((rest) => `${publisher.origin}/${rest}`);
  const withLogin = oddText.map(
    (text) => `${publisher.origin.replace('//', `//a:${Buffer.from(text).toString('hex')}%ff%00@`)}/1`,
  );
  return fc.oneof(fc.oneof(here, withLogin, refusedAddress), fc.constantFrom(null, true, {}, [], [[]]));
}

function oddFiles({ path }: Route) {
  if (path.startsWith('/websub')) return oddFeed();
  if (path !== '/import/file') return oddOpml(publisher.origin);
  return fc.oneof({ weight: 4, arbitrary: oddJsonFile(archives) }, oddOpml(publisher.origin));
}

const isObject = (value: unknown) => typeof value === 'object' && value !== null;

function valuesOf(route: Route, field: Field, token?: string) {
  const real = token ? [token] : realValues(route, field);
  const one = fc.constantFrom(...real);
  const good = field.schema.items ? fc.array(one, { minLength: 1, maxLength: 3 }) : one;
  const twice = fc.tuple(one, one);
  if (field.name === 'file') return { good, odd: oddFiles(route) };
  if (isAddress(route, field.name)) return { good, odd: fc.oneof({ weight: 5, arbitrary: addresses() }, twice) };
  const almost = one.chain((value) => garbled(String(value)));
  const odd = fc.oneof({ weight: 2, arbitrary: near(field.schema) }, { weight: 2, arbitrary: almost }, oddValue, twice);
  if (real.some(isObject)) return { good, odd: fc.oneof({ weight: 4, arbitrary: good.chain(oddInside) }, odd) };
  return token ? { good: tampered(token), odd } : { good, odd };
}

/** Mostly one field is odd and a few others are real, so that the request gets as far as that field's use. */
function requestsFor(route: Route, tokens: Values) {
  const fields = route.fields.map((field) => ({ ...field, ...valuesOf(route, field, tokens[field.name] as string) }));
  const valuesWith = (odd?: Field) =>
    fc.subarray(fields, { maxLength: Math.min(fields.length, odd ? 2 : Infinity) }).chain((others) => {
      const sent = fields.filter((field) => isNeeded(route, field) || others.includes(field));
      const real = fc.record(Object.fromEntries(sent.map(({ name, good }) => [name, good])));
      const oddOne = fc.record(
        Object.fromEntries(fields.filter((field) => field === odd).map(({ name, odd }) => [name, odd])),
      );
      return fc.tuple(real, oddOne).map(([values, one]) => ({ ...values, ...companionsOf(route, odd), ...one }));
    });
  const rarely = <T>(arbitrary: Arbitrary<T>) => fc.oneof({ weight: 9, arbitrary: fc.constant(undefined) }, arbitrary);
  const [usualType, otherType = usualType] = route.bodyTypes;
  return fc.record({
    values: fc.oneof({ weight: Math.ceil(fields.length / 4) || 1, arbitrary: valuesWith() }, ...fields.map(valuesWith)),
    extra: rarely(fc.tuple(oddKey, oddValue)),
    // A form cannot hold the objects that some fields take.
    type: fc.constantFrom(usualType, usualType, otherType),
    otherType: rarely(fc.constantFrom('application/json', 'text/plain', 'multipart/form-data', 'nonsense', '')),
    otherBody: rarely(fc.constantFrom('', 'null', '[]', '1', '"a"', '{', '{"a":1e999}', '%', '['.repeat(100_000))),
  });
}

/** Gives what went wrong, as a line for each fault. */
async function drive(route: Route, client: Client, scale = 1) {
  const faults: string[] = [];
  let succeeded = NEEDS_TROUBLE.test(route.name);
  const send = async (values: Values, type?: string, body?: string) => {
    const answer = await route.send(client, values, type, (made) => body ?? made);
    const fault = answer.status === 500 ? 'A failure' : route.mismatch(answer);
    const sent = JSON.stringify({ values, type, body }).replace(/(.)\1{20,}/gu, '$1…');
    if (fault)
      faults.push(`${route.name} ${sent.slice(0, 500)}: ${fault}: ${answer.status} ${answer.text.slice(0, 300)}`);
    // An account may have only four imports at a time.
    if (route.path.startsWith('/import') && answer.status === 202) await importEnded(client, answer.body);
    succeeded ||= answer.status < 300;
    inputs++;
    return answer;
  };
  const surestOf = (fields: Field[]) =>
    Object.fromEntries(
      fields.map((field) => {
        const value = field.name === 'ac' ? 'edit' : realValues(route, field)[0];
        return [field.name, field.schema.items ? [value] : value];
      }),
    );
  const basic = route.fields.filter(
    (field) =>
      isNeeded(route, field) ||
      ['limit', 'n'].includes(field.name) ||
      (field.name === 'is_bookmarked' && route.method === 'PUT'),
  );
  const { body } = await send(surestOf(basic));
  const asOf = route.fields.some(({ name }) => name === 'asOf') && (await client.ok('GET', '/userfeeds')).asOf;
  const tokens = { cursor: body?.next ?? body?.cursor, c: body?.continuation, asOf };
  // Each field must get past validation at least once. A cursor has no fixed real value.
  for (const field of route.fields.filter((each) => scale === 1 && !basic.includes(each) && !(each.name in tokens))) {
    const { status, text } = await send({ ...surestOf([...basic, field]), ...companionsOf(route, field) });
    if (status === 400) faults.push(`${route.name} refuses the real value of ${field.name}: ${text}`);
  }

  const wanted = route.fields.reduce(
    (sum, { name }) => sum + (name === 'file' ? INPUTS_FOR_A_FILE : INPUTS_FOR_A_FIELD),
    0,
  );
  const numRuns = Math.ceil(wanted * scale) || 1;
  const seed = SEED * 1000 + routes.indexOf(route);
  for (const { values, extra, type, otherType, otherBody } of fc.sample(requestsFor(route, tokens), {
    seed,
    numRuns,
  })) {
    await send({ ...values, ...Object.fromEntries(extra ? [extra] : []) }, type && (otherType ?? type), otherBody);
  }
  return succeeded ? faults : [...faults, `${route.name} never succeeded`];
}

function clientFor(route: Route) {
  if (route.path.startsWith('/websub')) return callback.hub;
  if (route.path === '/session') return feedlog.anonymous;
  return route.callers.join() === 'operator' ? feedlog.operator : accountFor(route).user;
}

async function driveAll(chosen: Route[], scale?: number) {
  const faults = [];
  for (const route of chosen) {
    // Earlier inputs may have taken the label off every entry.
    if (route.path === '/labels/{name}') {
      const { user, entryLabel } = accountFor(route);
      const [entry] = (await user.ok('GET', '/userfeeds?limit=1')).items;
      await user.ok('PUT', `/userfeed/${entry.id}`, { labels: [entryLabel] });
    }
    faults.push(...(await drive(route, clientFor(route), scale)));
  }
  expect(faults).toEqual([]);
}

const usersRoutes = () =>
  routes.filter(({ name, callers }) => callers.join() !== 'operator' && !ENDINGS.includes(name));
const rank = ({ name }: Route) => (LAST.includes(name) ? 2 + LAST.indexOf(name) : Number(name.startsWith('DELETE')));

it(
  'answers any read as its document says',
  () => driveAll(usersRoutes().filter(({ method }) => method === 'GET')),
  TIMEOUT,
);

it(
  'answers any write as its document says',
  () =>
    driveAll(
      usersRoutes()
        .filter(({ method }) => method !== 'GET')
        .sort((a, b) => rank(a) - rank(b)),
    ),
  TIMEOUT,
);

it("has taken a hub's deliveries for signed ones", async () => {
  expect((await feedlog.operator.get('/metrics')).text).toMatch(/websub_deliveries_total\{outcome="stored"\} [1-9]/);
});

it(
  'reads back whatever was written',
  () =>
    driveAll(
      usersRoutes().filter(({ method, path }) => method === 'GET' && !path.includes('{')),
      0.1,
    ),
  TIMEOUT,
);

it(
  'answers the operator as its document says',
  () => driveAll(routes.filter(({ callers }) => callers.join() === 'operator')),
  TIMEOUT,
);

it(
  'ends a login and an account as its document says',
  async () => {
    const named = (name: string) => routes.filter((route) => route.name === name);
    await driveAll([...named('POST /resetpassword'), ...named('DELETE /token')]);
    expect(await drive(named('DELETE /user')[0]!, accounts.app.user)).toEqual([]);
  },
  TIMEOUT,
);

it(
  'is left with nothing stuck, and no error in its log',
  async () => {
    const all = async () => [
      ...(await feedlog.operator.list('/admin/projections')),
      ...(await feedlog.operator.list('/admin/sagas')),
    ];
    await until(
      async () => (await all()).every(({ state, lag }) => state === 'stuck' || (state === 'live' && lag === 0)),
      TIMEOUT,
    );
    expect((await all()).filter(({ state }) => state === 'stuck')).toEqual([]);
    const errors = feedlog.output.split('\n').filter((line) => /"level":(50|60|"error"|"fatal")/.test(line));
    expect(errors.map((line) => line.slice(0, 600))).toEqual([]);
  },
  TIMEOUT,
);
