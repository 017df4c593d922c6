// FUZZ_SCALE=20 sends twenty times as many inputs, and FUZZ_SEED=2 others.
import fc, { type Arbitrary } from 'fast-check';
import type { Client } from '../support/client.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { type FullAccount, fullAccount, iconKey } from '../support/full-account.js';
import {
  garbled,
  near,
  oddKey,
  oddText,
  oddValue,
  SCALE,
  SEED,
  tampered,
} from '../support/generators/generated-input.js';
import { type Field, type Route, routesOf, type Values } from '../support/generators/openapi.js';
import { hubCallback, reachableByHubs } from '../support/hub.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { ALL, longId, READ, STARRED } from '../support/clients/reader-app.js';
import { until } from '../support/until.js';

const INPUTS_FOR_A_FIELD = 6 * SCALE;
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
let callback: { key: string; topic: string };
/** Of a share that no request here revokes. */
let shareKey: string;
/** The id of an account that the operator may change. */
let bystander: string;
let inputs = 0;

beforeAll(async () => {
  routes = await routesOf(feedlog.anonymous);
  const [native, app] = await Promise.all(['native', 'app'].map((word) => fullAccount(feedlog, publisher, word)));
  accounts = { native: native!, app: app! };
  const names = async (kind: string) => (await feedlog.operator.list(`/admin/${kind}`)).map(({ name }) => name);
  consumers = { projections: await names('projections'), sagas: await names('sagas') };
  invitation = (await feedlog.operator.ok('POST', '/admin/invitations')).code;
  icon = await iconKey(feedlog, publisher);
  callback = await hubCallback(feedlog, publisher);
  shareKey = (await accounts.app.user.ok('POST', '/shares', { name: 'All' })).url.split('key=')[1];
  bystander = (await feedlog.user()).id;
}, TIMEOUT);

afterAll(() => void (SCALE > 1 && console.info(`${inputs} inputs, from seed ${SEED}`)));

const accountFor = ({ path }: Route) => (path.startsWith('/reader/') ? accounts.app : accounts.native);
const isAddress = (route: Route, name: string) =>
  ['url', 'urls', 'webhook', 'quickadd', 'file'].includes(name) || (name === 's' && route.path.endsWith('/edit'));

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
    'rules id': [accountFor(route).rule],
    'rules pattern': [{ field: 'title', regex: '(?i)post' }, { field: ['text', 'tag'], regex: '\\d+' }, null],
    'rules except': [{ field: 'url', regex: '1$' }],
    'rules actions': [{ read: true }, { star: true, label: 'Some text' }],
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
    'path a r xt it': () => [STARRED, READ, ALL, label, ...streams, 'o'],
    dest: () => ['user/-/label/Renamed'],
    q: () => ['post', '"post 1" -app', 'po*', '-post'],
    'if-match': () => ['*', '"0-0"'],
    targetLanguage: () => ['es', 'pt-BR'],
    actor: () => [user.id, 'operator'],
    stream: () => ['feed-1', '$all'],
    'type kind correlationId': () => ['FeedFetched,EntryDiscovered'],
    'cursor c asOf': () => [''],
    limit: () => [1, 2],
    'userAgent cookie': () => ['name=value', null],
    selector: () => ['a', null],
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
    formats: () => ['markdown', 'links', { type: 'rawHtml' }],
    scrapeOptions: () => [{ formats: ['html'] }],
    'html text': () => ['<p>A draft'],
    headers: () => [{ Cookie: 'a=1' }],
    screenshot: () => [{ fullPage: true }],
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

/** What Feedlog may fetch is on the publisher, or is refused for having no host or no web scheme. */
function addresses(name: string): Arbitrary<unknown> {
  const here = oddText.map((rest) => `${publisher.origin}/${rest}`);
  const withLogin = oddText.map(
    (text) => `${publisher.origin.replace('//', `//a:${Buffer.from(text).toString('hex')}%ff%00@`)}/1`,
  );
  const refused = fc.constantFrom('', ' ', '/', 'http://', 'http://[', 'ftp://127.0.0.1/', 'javascript:1');
  const address = fc.oneof(here, withLogin, refused);
  if (name !== 'file') return fc.oneof(address, fc.constantFrom(null, true, {}, [], [[]]));
  const escaped = oddText.map((text) => text.replace(/["&<]/g, (mark) => `&#${mark.charCodeAt(0)};`));
  const rows = fc.tuple(
    escaped,
    fc.oneof(
      escaped.map((rest) => `${publisher.origin}/${rest}`),
      refused,
    ),
  );
  const folders = fc.array(
    rows.map(([text, url]) => `<outline text="${text}">${outline(url)}</outline>`),
    { maxLength: 3 },
  );
  return fc.oneof(folders.map(opml), oddText);
}

function valuesOf(route: Route, field: Field, token?: string) {
  const real = token ? [token] : realValues(route, field);
  const one = fc.constantFrom(...real);
  const good = field.schema.items ? fc.array(one, { minLength: 1, maxLength: 3 }) : one;
  const twice = fc.tuple(one, one);
  if (field.name === 'file') return { good, odd: addresses('file') };
  if (isAddress(route, field.name))
    return { good, odd: fc.oneof({ weight: 5, arbitrary: addresses(field.name) }, twice) };
  const almost = one.chain((value) => garbled(String(value)));
  const odd = fc.oneof({ weight: 2, arbitrary: near(field.schema) }, { weight: 2, arbitrary: almost }, oddValue, twice);
  return token ? { good: tampered(token), odd } : { good, odd };
}

/** Mostly one field is odd and the others real, so that the request gets as far as that field's use. */
function requestsFor(route: Route, tokens: Values) {
  const fields = route.fields.map((field) => ({ ...field, ...valuesOf(route, field, tokens[field.name] as string) }));
  const valuesWith = (odd?: Field) =>
    fc.record(Object.fromEntries(fields.map((field) => [field.name, field === odd ? field.odd : field.good])), {
      requiredKeys: fields.filter((field) => field.required || field === odd).map(({ name }) => name),
    });
  const sparse = (odd?: Field) =>
    fc.tuple(valuesWith(odd), fc.subarray(fields)).map(([values, kept]) => {
      const keep = fields.filter((field) => field.required || field === odd || kept.includes(field));
      return Object.fromEntries(keep.flatMap(({ name }) => (name in values ? [[name, values[name]]] : [])));
    });
  const rarely = <T>(arbitrary: Arbitrary<T>) => fc.oneof({ weight: 9, arbitrary: fc.constant(undefined) }, arbitrary);
  return fc.record({
    values: fc.oneof({ weight: Math.ceil(fields.length / 2) || 1, arbitrary: sparse() }, ...fields.map(sparse)),
    extra: rarely(fc.tuple(oddKey, oddValue)),
    type: fc.constantFrom(...(route.bodyTypes.length > 0 ? route.bodyTypes : [undefined])),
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
    succeeded ||= answer.status < 300;
    inputs++;
    return answer;
  };
  const surest = route.fields
    .filter(
      ({ name, required }) =>
        required || ['limit', 'n', 'is_bookmarked'].includes(name) || `${route.name} ${name}` === 'POST /scrape url',
    )
    .filter(({ name }) => name !== 'is_bookmarked' || route.method === 'PUT')
    .map((field) => [field.name, field.name === 'ac' ? 'edit' : realValues(route, field)[0]]);
  const { body } = await send(Object.fromEntries(surest));
  const asOf = route.fields.some(({ name }) => name === 'asOf') && (await client.ok('GET', '/userfeeds')).asOf;
  const tokens = { cursor: body?.next ?? body?.cursor, c: body?.continuation, asOf };

  const numRuns = Math.ceil(INPUTS_FOR_A_FIELD * scale * route.fields.length) || 1;
  const seed = SEED * 1000 + routes.indexOf(route);
  for (const { values, extra, type, otherType, otherBody } of fc.sample(requestsFor(route, tokens), {
    seed,
    numRuns,
  })) {
    await send({ ...values, ...Object.fromEntries(extra ? [extra] : []) }, type && (otherType ?? type), otherBody);
  }
  return succeeded ? faults : [...faults, `${route.name} never succeeded`];
}

async function driveAll(chosen: Route[], scale?: number) {
  const faults = [];
  for (const route of chosen) {
    const client = route.callers.join() === 'operator' ? feedlog.operator : accountFor(route).user;
    faults.push(...(await drive(route, client, scale)));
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
