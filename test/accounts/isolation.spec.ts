import type { Client } from '../support/client.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { type FullAccount, fullAccount, iconKey, IDEMPOTENCY_KEY } from '../support/full-account.js';
import { type Route, routesOf, type Values } from '../support/generators/openapi.js';
import { hubCallback, reachableByHubs } from '../support/hub.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { ALL, longId, READ, STARRED } from '../support/clients/reader-app.js';

const WORD = 'zanzibar';
/** Fields that cannot name anything of another user's, on whichever route. */
const HARMLESS = `wholePage rawHtml html text headers screenshot webhookData Prefer
  kind selector pattern except actions duplicates paused pollMinutes userAgent cookie
  include exclude sitemap subdomains ignoreQuery maxDepth delaySeconds
  formats onlyMainContent fastMode timeout search includeSubdomains ignoreQueryParameters
  maxDiscoveryDepth includePaths excludePaths regexOnFullURL crawlEntireDomain allowSubdomains delay maxConcurrency
  scrapeOptions ignoreInvalidURLs
  limit order content status is_read is_starred is_bookmarked fullText stages render targetLanguage
  private since until message title n ot nt ts scope expiresAt includePrivate`.split(/\s+/);
const PUBLIC = [
  'POST /user',
  'POST /token',
  'POST /accounts/ClientLogin',
  'GET /health/live',
  'GET /health/ready',
  'GET /icons/{key}',
  'GET /websub/{key}',
  'POST /websub/{key}',
  'GET /shared.atom',
];

const feedlog = Feedlog.forTests({ ICON_HOSTS: 'feed', ...(await reachableByHubs()) });
const publisher = Publisher.forTests();

let routes: Route[];
let first: FullAccount;
let second: User;
let callback: { key: string; topic: string };
/** Both users subscribe to this feed, and the first has named it, starred its entry and commented on that. */
let shared: { url: string; theirs: string; mine: string; entry: string; comment: number };

beforeAll(async () => {
  routes = await routesOf(feedlog.anonymous);
  first = await fullAccount(feedlog, publisher, WORD);
  second = await feedlog.user();
  callback = await hubCallback(feedlog, publisher);
  const { url } = publisher.feed(posts(1, 2));
  const theirs = (await first.user.ok('POST', '/source', { url, name: WORD })).id;
  const mine = (await second.ok('POST', '/source', { url })).id;
  const [{ id: entry }] = await first.user.list(`/feed/${theirs}`);
  await first.user.ok('PUT', `/userfeed/${entry}`, { is_starred: true });
  const comment = (await first.user.ok('POST', '/comment', { feed: entry, message: 'For all to see' })).id;
  await first.user.ok('POST', '/comment', { feed: entry, message: WORD, private: true });
  shared = { url, theirs, mine, entry, comment };
}, 180_000);

/** The status that the second user must get, for these values, and what the answer must hold. */
type Attempt = [status: number, values: Values, body?: object];

/** What the second user tries on each route, in this order. */
async function attempts(): Promise<Record<string, Attempt[]>> {
  const { user, urls, category, label, entries, tasks, operation, key } = first;
  const { crawlId } = first;
  const { mine, entry } = shared;
  const sources = [...first.sources, shared.theirs];
  const streams = [...sources.map((id) => `feed/${id}`), `feed/${urls.lockedFeed}`];
  const { username } = user;
  const password = 'a wrong password';
  const at = new Date(Date.now() + 3_600_000).toISOString();
  const each = (status: number, name: string, values: unknown[], rest = {}, body?: object) =>
    values.map((value): Attempt => [status, { [name]: value, ...rest }, body]);
  const cursorOf = async (path: string) => ({ cursor: (await user.ok('GET', `${path}?limit=1`)).next ?? '' });
  const list = async (path: string): Promise<Attempt[]> => [
    [200, {}],
    [200, await cursorOf(path)],
  ];
  const ownShare = await second.ok('POST', '/shares', { name: 'Mine' });
  const actions = { star: true };
  const ownRule = await second.ok('POST', '/rules', { q: 'nothing', actions });
  const othersScopes = (rest: object): Attempt[] => [
    ...each(404, 'source', sources, rest),
    [404, { ...rest, category }],
  ];
  const none = { items: [] };
  const { asOf } = await user.ok('GET', '/userfeeds');
  const { continuation } = await user.ok('GET', '/reader/api/0/stream/items/ids?n=1');
  const stream = (name: string): Attempt[] => [
    ...each(404, name, [...streams, label]),
    ...each(200, name, [ALL, STARRED, READ, `user/${user.id}/state/com.google/reading-list`]),
    [200, { s: ALL, [name]: ALL, c: continuation, xt: STARRED, r: 'o' }],
    [400, { [name]: ALL, xt: label }],
    [404, { [name]: ALL, it: label }],
  ];
  const items = each(200, 'i', [entries, entries.map(longId)], {}, none);
  const file = opml([outline(urls.lockedFeed)]);
  const scrape = { stages: [], webhook: urls.savedPage, 'Idempotency-Key': IDEMPOTENCY_KEY };
  const task = each(404, 'taskId', tasks);
  const denial = { 'hub.mode': 'denied', 'hub.challenge': 'a', 'hub.lease_seconds': 1 };
  const own: Attempt[] = [[200, {}]];

  return {
    'POST /user': [
      [409, { username: username.toUpperCase(), password }],
      [403, { username: 'new', password, invitation: key.id }],
    ],
    'POST /token': [[401, { username, password }]],
    'POST /accounts/ClientLogin': each(401, 'Passwd', [password, second.token], { Email: username }),
    'POST /resetpassword': [[404, { username, password }]],
    'GET /apikeys': await list('/apikeys'),
    'POST /apikeys': [[201, { name: 'Mine' }]],
    'DELETE /apikeys/{id}': [[404, { id: key.id }]],

    'GET /categories': await list('/categories'),
    'PUT /category/{id}': [[404, { id: category, name: 'Mine' }]],
    'DELETE /category/{id}': [[404, { id: category }]],
    'GET /sources/{categoryId}': [[404, { categoryId: category, ...(await cursorOf('/source')) }]],
    'GET /source': await list('/source'),
    'POST /source': [
      [404, { url: publisher.feed(posts(1, 1)).url, name: 'Mine', category }],
      [422, { url: urls.lockedFeed }],
      [422, { url: urls.lockedFeed, username: 'reader', password }],
    ],
    'GET /source/{id}': [...each(404, 'id', sources), ...each(404, 'id', sources, { at }), [200, { id: mine, at }]],
    'GET /source/{id}/history': [...each(404, 'id', sources, { cursor: '' }), [200, { id: mine }]],
    'PUT /source/{id}': [
      ...each(404, 'id', sources, { name: 'Mine', username: 'reader', password }),
      [404, { id: mine, category }],
      [422, { id: mine, url: urls.lockedFeed }],
      [200, { id: mine, name: 'Mine' }],
    ],
    'POST /source/{id}/refresh': each(404, 'id', sources),

    'GET /userfeeds': [
      ...(await list('/userfeeds')),
      ...each(404, 'source', sources),
      [404, { category }],
      ...each(200, 'q', [WORD, 'zanz*'], {}, none),
      ...['is_starred', 'is_bookmarked', 'is_read'].map((flag): Attempt => [200, { [flag]: true }, none]),
      [200, { q: '-nothing' }],
      [200, { label: WORD }, none],
      [200, { label: WORD, at }, none],
      [404, { category, at }],
    ],
    'GET /feed/{id}': [
      ...each(404, 'id', [...sources, ...entries]),
      [200, { id: entry }, { items: [{ id: shared.comment }] }],
      ...each(404, 'id', sources, { at }),
      [200, { id: mine, label: WORD }, none],
      [200, { id: mine, q: WORD, ...(await cursorOf('/userfeeds')) }, none],
    ],
    'GET /userfeed/{entryId}': [
      ...each(404, 'entryId', entries),
      ...each(404, 'entryId', entries, { at }),
      [200, { entryId: entry }, { is_starred: false }],
    ],
    'GET /userfeed/{entryId}/history': [
      ...each(404, 'entryId', entries, { cursor: '' }),
      [200, { entryId: entry }, { items: [{ type: 'EntryDiscovered' }] }],
    ],
    'GET /unread': [{}, { at }].map((values) => [200, values, { total: 2 }]),
    'GET /changes': [
      [200, {}],
      [410, { cursor: (await user.ok('GET', '/changes?limit=1')).cursor }],
    ],
    // The stream's own tests show that it tells of nobody else's changes.
    'GET /changes/stream': own,
    'PUT /userfeed/{entryId}': [
      ...each(404, 'entryId', entries, { is_starred: true, labels: ['Mine'], 'if-match': '*' }),
      [200, { entryId: entry, is_starred: false, is_bookmarked: true }],
    ],
    'GET /labels': [[200, { cursor: '' }, none]],
    'PUT /labels/{name}': [[404, { name: WORD }]],
    'DELETE /labels/{name}': [[404, { name: WORD }]],
    'POST /userfeed/{entryId}/process': each(404, 'entryId', entries),
    'POST /operations/{operation}/undo': [[404, { operation }]],
    'POST /userfeeds/read': [
      ...each(404, 'source', sources),
      [404, { category }],
      [200, { ids: entries }, { marked: 0 }],
      [200, { label: WORD }, { marked: 0 }],
      [200, { q: WORD }, { marked: 0 }],
      [200, { asOf }, { marked: 2 }],
    ],
    'POST /comment': [
      ...each(404, 'feed', entries, { message: 'Mine' }),
      [404, { feed: entries[0], parent: first.comments[0], message: 'Mine' }],
    ],
    'DELETE /feed/{entryId}/comments/{id}': [
      ...entries.map((entryId, index): Attempt => [404, { entryId, id: first.comments[index] }]),
      [404, { entryId: entry, id: shared.comment }],
    ],
    'POST /userfeeds': [[201, { url: urls.savedPage }]],

    'POST /rules': [...othersScopes({ actions }), [201, { name: 'Mine', q: 'nothing', actions }]],
    'GET /rules': await list('/rules'),
    'GET /rules/{id}': [[404, { id: first.rule }]],
    'PUT /rules/{id}': [[404, { id: first.rule, name: 'Mine', q: 'post' }], ...othersScopes({ id: ownRule.id })],
    'POST /rules/preview': [...othersScopes({}), [200, { name: 'Mine', q: WORD }, { matched: 0 }]],
    'POST /rules/{id}/apply': [[404, { id: first.rule }]],
    'DELETE /rules/{id}': [[404, { id: first.rule }]],
    'GET /user/settings': [[200, {}]],
    'PUT /user/settings': [[200, { duplicates: 'read' }]],

    'POST /shares': [
      ...each(404, 'source', sources, { name: 'Mine' }),
      [404, { name: 'Mine', category }],
      [201, { name: 'Mine', q: 'post', label: 'Mine', since: at, until: at }],
    ],
    'GET /shares': await list('/shares'),
    'DELETE /shares/{id}': [[404, { id: first.share.id }]],
    // Whoever has a share's key may read it. The tests of shares show that no other key does.
    'GET /shared.atom': [[200, { key: new URL(ownShare.url).searchParams.get('key') }]],

    'GET /scrape': [[200, {}, none], [200, { url: urls.page }, none], ...(await list('/scrape'))],
    'POST /scrape': [[202, { url: urls.savedPage, ...scrape }]],
    'POST /scrape/batch': [[202, { urls: [urls.savedPage], ...scrape }]],
    'GET /scrape/{taskId}': [...task, ...each(404, 'taskId', tasks, { at, include: 'data' })],
    'GET /scrape/{taskId}/results/{name}': each(404, 'name', ['content', 'sentimentAnalysis'], { taskId: tasks[0] }),
    'GET /scrape/{taskId}/history': each(404, 'taskId', tasks, { cursor: '' }),
    'POST /scrape/{taskId}/retry': task,
    'DELETE /scrape/{taskId}': task,
    'GET /scrape/webhook-secret': own,
    'POST /scrape/webhook-secret': own,

    'GET /crawl': [[200, {}, none], ...(await list('/crawl'))],
    'POST /map': [[200, { url: urls.savedPage }]],
    'POST /crawl': [[202, { url: urls.savedPage, ...scrape }]],
    'GET /crawl/{crawlId}': [[404, { crawlId, at }]],
    'GET /crawl/{crawlId}/tasks': [[404, { crawlId, cursor: '' }]],
    'GET /crawl/{crawlId}/history': [[404, { crawlId, cursor: '' }]],
    'POST /crawl/{crawlId}/cancel': [[404, { crawlId }]],
    'DELETE /crawl/{crawlId}': [[404, { crawlId }]],

    'POST /v2/scrape': [[200, { url: urls.savedPage }]],
    'POST /v2/map': [[200, { url: urls.savedPage }]],
    'POST /v2/crawl': [[200, { url: urls.savedPage }]],
    'POST /v2/batch/scrape': [[200, { urls: [urls.savedPage] }]],
    'GET /v2/crawl/active': own,
    'GET /v2/crawl/{id}': [[404, { id: crawlId, cursor: '' }]],
    'GET /v2/crawl/{id}/errors': [[404, { id: crawlId }]],
    'DELETE /v2/crawl/{id}': [[404, { id: crawlId }]],
    'GET /v2/batch/scrape/{id}': [[404, { id: crawlId, cursor: '' }]],
    'GET /v2/batch/scrape/{id}/errors': [[404, { id: crawlId }]],
    'DELETE /v2/batch/scrape/{id}': [[404, { id: crawlId }]],

    'GET /reader/api/0/stream/items/ids': stream('s'),
    'GET /reader/api/0/stream/contents': stream('s'),
    'GET /reader/api/0/stream/contents/{path}': stream('path'),
    'GET /reader/atom/{path}': stream('path'),
    'GET /reader/api/0/stream/items/contents': items,
    'POST /reader/api/0/stream/items/contents': items,
    'POST /reader/api/0/edit-tag': [[200, { i: [...entries, entry], a: READ, r: STARRED }]],
    'POST /reader/api/0/mark-all-as-read': [...each(404, 's', [...streams, label]), [200, { s: ALL }]],
    'POST /reader/api/0/rename-tag': [[200, { s: label, dest: 'user/-/label/Mine' }]],
    'POST /reader/api/0/disable-tag': [[200, { s: [label, label.replace('-', user.id)] }]],
    'POST /reader/api/0/subscription/quickadd': [[200, { quickadd: urls.lockedFeed }, { numResults: 0 }]],
    'POST /reader/api/0/subscription/edit': [
      ...each(404, 's', streams, { ac: 'edit', t: 'Mine', a: label, r: label }),
      ...each(404, 's', streams, { ac: 'unsubscribe' }),
      [422, { ac: 'subscribe', s: `feed/${urls.lockedFeed}` }],
    ],

    // From here on the second user has a category with the name, and a source with the address, of one of the first's.
    'POST /category': [[201, { name: 'Folder' }]],
    'POST /opml': [[202, { file }, { added: 1 }]],
    'POST /reader/api/0/subscription/import': [[200, { file }]],
    'POST /import': [[422, { url: feedlog.url, username, password }]],
    'POST /import/file': [[202, { file: opml([]) }]],
    'GET /import/{id}': [[404, { id: first.importId }]],
    'POST /refresh': [[202, {}]],
    'GET /opml': own,
    'GET /reader/api/0/subscription/export': own,
    'GET /reader/api/0/subscription/list': own,
    'GET /reader/api/0/tag/list': own,
    'GET /reader/api/0/unread-count': own,
    'GET /reader/api/0/user-info': own,
    'GET /reader/api/0/token': own,
    // Whoever has an icon's address may load it. The icons' own tests show that it cannot be forged.
    'GET /icons/{key}': [[200, { key: await iconKey(feedlog, publisher) }]],
    // Only a hub is told a callback's key. The tests of WebSub show that one cannot be forged or used for another feed.
    'GET /websub/{key}': [[200, { key: callback.key, 'hub.topic': callback.topic, ...denial }]],
    'POST /websub/{key}': [
      [202, { key: callback.key, file }],
      [404, { key: key.id, file }],
    ],
    'GET /health/live': own,
    'GET /health/ready': own,
    'GET /user/export': own,
    'GET /user/storage': own,
    'DELETE /source/{id}': [...each(404, 'id', sources), [204, { id: mine }]],
    'DELETE /token': [[204, {}]],
    'DELETE /user': [[204, { password: PASSWORD }]],
  };
}

const isOperators = ({ path }: Route) => /^\/(admin\/|metrics$)/.test(path);

async function statuses(client: Client, asked: Route[]) {
  const answers = await Promise.all(asked.map((route) => route.send(client, {})));
  return Object.fromEntries(asked.map(({ name }, index) => [name, answers[index]!.status]));
}

const all = (asked: Route[], status: number) => Object.fromEntries(asked.map(({ name }) => [name, status]));

it('has an attempt for every route, and for every field that could name something', async () => {
  const known = await attempts();
  const usersRoutes = routes.filter((route) => !isOperators(route));
  expect(Object.keys(known).sort()).toEqual(usersRoutes.map(({ name }) => name).sort());
  const untried = usersRoutes.flatMap((route) =>
    route.fields
      .filter(({ name }) => !HARMLESS.includes(name) && !known[route.name]!.some(([, values]) => name in values))
      .map(({ name }) => `${route.name}: ${name}`),
  );
  expect(untried).toEqual([]);
});

it('answers 401 without a valid token on all but the public routes', async () => {
  expect(routes.flatMap(({ name, callers }) => (callers.includes('none') ? name : [])).sort()).toEqual(
    PUBLIC.toSorted(),
  );
  const guarded = routes.filter(({ name }) => !PUBLIC.includes(name));
  for (const client of [feedlog.anonymous, feedlog.anonymous.as(`${first.user.token}0`)]) {
    expect(await statuses(client, guarded)).toEqual(all(guarded, 401));
  }
});

it("keeps the operator's routes from a user's token and API key", async () => {
  const operators = routes.filter(isOperators);
  expect(routes.filter(({ callers }) => callers.join() === 'operator')).toEqual(operators);
  for (const client of [first.user, first.user.as(first.key.token)]) {
    expect(await statuses(client, operators)).toEqual(all(operators, 403));
  }
});

it("shows and changes nothing of one user's for another", async () => {
  const { user, key, secret, sources, tasks } = first;
  const secrets = [
    WORD,
    first.rule,
    first.importId,
    first.share.id,
    first.share.key,
    user.id,
    user.token!,
    key.id,
    key.token,
    secret,
    shared.theirs,
    ...sources,
    ...tasks,
  ];
  secrets.push(first.crawlId);
  const exported = async () =>
    JSON.parse((await user.get('/user/export')).text, (name, value) =>
      ['exportedAt', 'lastFetchedAt', 'nextFetchAt'].includes(name) ? undefined : value,
    );
  const before = await exported();
  expect(JSON.stringify(before)).toContain(WORD);
  const secondsKey = second.as((await second.ok('POST', '/apikeys', { name: 'Outlasts the login' })).token);

  const faults = [];
  for (const [name, tries] of Object.entries(await attempts())) {
    const route = routes.find((each) => each.name === name)!;
    for (const [status, values, body] of tries) {
      const sent = JSON.stringify(values);
      const answer = await route.send(name === 'DELETE /user' ? secondsKey : second, values);
      const told = answer.text + [...answer.headers].join();
      const leaked = secrets.filter((each) => told.includes(each) && !sent.includes(each));
      const request = `${name} ${sent}`;
      if (answer.status !== status || leaked.length > 0) faults.push({ request, leaked, answer: answer.text });
      else if (body) expect({ request, body: answer.body }).toMatchObject({ request, body });
      // A 404 proves something only if the same request finds it for its owner.
      if (route.method === 'GET' && status === 404 && (await route.send(user, values)).status !== 200) {
        faults.push({ request, answer: 'Not found for its owner either' });
      }
    }
  }
  expect(faults).toEqual([]);
  expect(await exported()).toEqual(before);
  expect(await user.ok('GET', '/scrape/webhook-secret')).toEqual({ secret });
  await feedlog.anonymous.ok('POST', '/token', { username: user.username, password: PASSWORD });
}, 180_000);
