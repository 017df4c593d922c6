import { createHash } from 'node:crypto';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const events = (query = '') => feedlog.operator.list(`/admin/events?${query}`);
const ids = (items) => items.map(({ id }) => id);

it("takes only the operator's token", async () => {
  const user = await feedlog.user();
  const { paths } = await feedlog.anonymous.ok('GET', '/openapi.json');
  const routes = Object.keys(paths).filter((path) => /^\/(admin|metrics)/.test(path));
  expect(routes.length).toBeGreaterThan(10);
  for (const path of routes) {
    for (const method of Object.keys(paths[path]).map((each) => each.toUpperCase())) {
      expect([path, (await feedlog.anonymous.send(method, path)).status]).toEqual([path, 401]);
      expect([path, (await user.send(method, path)).status]).toEqual([path, 403]);
    }
  }
});

describe('the log', () => {
  let user, stream;
  beforeAll(async () => {
    user = await feedlog.user();
    const long = { guid: 'long', content: `<p>${'many words '.repeat(40_000)}</p>` };
    await user.ok('POST', '/source', { url: publisher.feed([long, ...posts(1, 230)]).url });
    [{ stream }] = await events('type=FeedRegistered');
  });

  it.each(['', 'stream=STREAM&', 'type=EntryDiscovered,LoggedIn&'])(
    'pages through ?%s in both directions',
    async (filter) => {
      const query = filter.replace('STREAM', stream);
      const whole = await feedlog.operator.ok('GET', `/admin/events?${query}limit=1000`);
      expect(whole.next).toBeNull();
      expect(whole.items.filter(({ type }) => type === 'EntryDiscovered')).toHaveLength(231);
      expect(await events(`${query}limit=37`)).toEqual(whole.items);
      expect(await events(`${query}limit=37&order=newest`)).toEqual(whole.items.toReversed());
    },
  );

  it('filters by stream, type, correlation and time', async () => {
    const all = await events('limit=1000');
    const { correlationId, at } = all.find(({ type }) => type === 'SourceAdded');
    for (const [query, test] of [
      [`stream=account-${user.id}`, (event) => event.stream === `account-${user.id}`],
      [`stream=${stream}&type=FeedFetched`, (event) => event.type === 'FeedFetched'],
      [`correlationId=${correlationId}`, (event) => event.correlationId === correlationId],
      [`since=${at}`, (event) => event.at >= at],
      [`until=${all[1].at}`, (event) => event.at <= all[1].at],
    ]) {
      const expected = ids(all.filter(test));
      expect(expected).not.toHaveLength(0);
      expect(expected).not.toHaveLength(all.length);
      expect(ids(await events(`limit=1000&${query}`))).toEqual(expected);
    }
    expect((await feedlog.operator.get('/admin/events?type=FeedFaild')).body.detail).toContain(
      '"FeedFaild" is no type',
    );
    for (const query of ['stream=nothing', 'stream=nothing&order=newest', 'type=FeedGone'])
      expect(await events(query)).toEqual([]);
  });

  it.each(['order=newest&limit=1', 'limit=1000', 'stream=READER', 'stream=READER&order=newest'])(
    'goes on from ?%s to what is appended later',
    async (filter) => {
      const query = filter.replace('READER', `reader-${user.id}`);
      const { newer } = await feedlog.operator.ok('GET', `/admin/events?${query}`);
      await user.ok('POST', '/category', { name: filter });
      const later = await feedlog.operator.ok(
        'GET',
        `/admin/events?${query.replace('newest', 'oldest')}&cursor=${newer}`,
      );
      expect(later.items).toMatchObject([{ type: 'CategoryCreated', actor: user.id, data: { name: filter } }]);
    },
  );

  it('names the field of a bad filter', async () => {
    const { next } = await feedlog.operator.ok('GET', '/admin/events?limit=1');
    for (const query of ['since=yesterday', 'order=up', 'cursor=17', `cursor=${next}&stream=${stream}`, 'stream=%00']) {
      const { status, body } = await feedlog.operator.get(`/admin/events?${query}`);
      expect([status, body.detail.split(':')[0]]).toEqual([400, query.split('=')[0]]);
    }
  });

  it('shows no password hash, token hash or feed credentials', async () => {
    const key = await user.ok('POST', '/apikeys', { name: 'Phone' });
    await user.ok('POST', '/resetpassword', { username: user.username, password: PASSWORD });
    const url = publisher.feed(posts(1, 1)).url.replace('//', '//feed-login:feed-password@');
    await user.ok('POST', '/source', { url });
    const hashes = [user.token, key.token].map((token) => createHash('sha256').update(token).digest('hex'));

    const [stored, shown] = [await feedlog.logText(), JSON.stringify(await events('limit=1000'))];
    for (const secret of ['$argon2', 'feed-login', 'feed-password', ...hashes])
      expect([secret, stored.includes(secret), shown.includes(secret)]).toEqual([secret, true, false]);
  });

  it('leaves an erased stream out', async () => {
    const [{ id: entry }] = (await user.ok('GET', '/userfeeds?limit=1')).items;
    const comment = await user.ok('POST', '/comment', { feed: entry, message: 'Regretted' });
    const [written] = await events('type=CommentWritten');
    expect(written.data.message).toBe('Regretted');
    await user.ok('DELETE', `/feed/${entry}/comments/${comment.id}`);
    for (const query of ['type=CommentWritten', 'type=CommentWritten&order=newest', `stream=${written.stream}`])
      expect(await events(query)).toEqual([]);
  });
});

it('lists users by name, with nothing of their secrets', async () => {
  const { id } = await feedlog.user('Aaron');
  const users = await feedlog.operator.list('/admin/users?limit=1');
  expect(users[0]).toEqual({
    id,
    username: 'Aaron',
    createdAt: expect.any(String),
    storedBytes: 0,
    quotaBytes: 20_480 * 2 ** 20,
    disabled: false,
    lastSeenAt: null,
  });
  expect(users).toEqual(await feedlog.operator.list('/admin/users'));
  expect(users.length).toBeGreaterThan(1);
});

it('lists a feed for as long as it fails', async () => {
  const user = await feedlog.user();
  const page = publisher.feed(posts(1, 1), 'Flaky');
  const { id } = await user.ok('POST', '/source', { url: page.url });
  const failing = () => feedlog.operator.list('/admin/feeds/failing');
  page.status = 500;
  await user.ok('POST', `/source/${id}/refresh`);
  // Only a feed with a subscriber is listed, and a saga counts those.
  await until(async () => (await failing()).length > 0);
  expect(await failing()).toMatchObject([
    { url: page.url, title: 'Flaky', failures: 1, error: expect.stringContaining('500') },
  ]);
  page.status = 200;
  await user.ok('POST', `/source/${id}/refresh`);
  expect(await failing()).toEqual([]);
});

it('counts requests, polls, appends and lag for Prometheus', async () => {
  const scrape = async () => {
    const { headers, text } = await feedlog.operator.get('/metrics');
    expect(headers.get('content-type')).toMatch(/^text\/plain; version=0.0.4/);
    const samples = [...text.matchAll(/^(feedlog_\S+) (\S+)$/gm)];
    return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
  };
  const user = await feedlog.user();
  const { id } = await user.ok('POST', '/source', { url: publisher.feed(posts(1, 1)).url });
  const before = await scrape();
  await user.ok('POST', `/source/${id}/refresh`);
  await user.ok('POST', '/category', { name: 'Counted' });
  await user.get('/no/such/route');
  const after = await scrape();

  for (const name of [
    'feedlog_http_request_duration_seconds_count{method="POST",route="/source/:id/refresh",status="200"}',
    'feedlog_http_request_duration_seconds_count{method="GET",route="none",status="404"}',
    'feedlog_poll_duration_seconds_count{outcome="unchanged"}',
    'feedlog_append_duration_seconds_count',
    'feedlog_appended_records_total',
  ])
    expect([name, after[name] - (before[name] ?? 0)]).toEqual([name, 1]);
  expect(after).toMatchObject({
    'feedlog_consumer_lag{name="accounts"}': 0,
    'feedlog_consumer_state{name="accounts",state="live"}': 1,
    feedlog_databases_up: 1,
  });
});
