import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { OfflineClient, readAfresh } from '../support/clients/offline-client.js';
import { ALL, READ } from '../support/clients/reader-app.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { receiver } from '../support/scraping.js';
import { until } from '../support/until.js';
import { Source, titled, titles } from './support.js';

const feedlog = Feedlog.forTests({ FETCH_NETWORKS: '127.0.0.1/32' });
const publisher = Publisher.forTests();
const MUTE = { read: true };

const addRule = (user: User, rule: object) => user.ok('POST', '/rules', rule);
const hasEntries = (user: User, count: number) => until(async () => (await titles(user)).length === count);

describe('a rule', () => {
  it('acts on new entries only, and the history names it', async () => {
    const user = await feedlog.user();
    const source = await new Source(publisher, ...titled('Old advert')).addTo(user);
    const actions = { read: true, star: true, bookmark: true, label: 'Ads' };
    const rule = await addRule(user, { name: 'No adverts', q: 'title:advert', actions });
    await addRule(user, { q: 'advert', actions: MUTE });
    await source.publish(user, ...titled('New advert', 'News'));
    await new Source(publisher, ...titled('First advert')).addTo(user);
    await hasEntries(user, 4);

    for (const filter of ['is_read=true', 'is_starred=true', 'is_bookmarked=true', 'label=Ads'])
      expect(await titles(user, filter)).toEqual(['First advert', 'New advert']);
    await user.ok('DELETE', `/rules/${rule.id}`);
    const [{ id }] = await user.list('/userfeeds?label=Ads');
    const reads = (await user.list(`/userfeed/${id}/history`)).filter(({ type }) => type === 'EntriesRead');
    expect(reads).toMatchObject([{ data: { rule: rule.id, ruleName: 'No adverts' } }]);
  });

  it('matches the same entries as they arrive, in a preview, and in a bulk mark', async () => {
    const user = await feedlog.user();
    const { id: category } = await user.ok('POST', '/category', { name: 'Filed' });
    const filed = await new Source(publisher).addTo(user, { category });
    const loose = await new Source(publisher).addTo(user);
    const cases: [conditions: { q?: string } & Record<string, unknown>, titles: string][] = [
      [{ q: 'fox -title:a' }, 'B D'],
      [{ q: '(author:zoe OR tag:birds) -date:2020' }, 'C'],
      [{ q: 'before:2021 OR url:special' }, 'A D'],
      [{ pattern: { field: 'content', regex: '<b>' } }, 'A'],
      [{ pattern: { field: 'text', regex: 'red fox$' } }, 'A B'],
      [{ pattern: { field: ['tag', 'author'], regex: '(?i)^(birds|zoë)$' } }, 'A C'],
      [{ q: 'fox', except: [{ field: 'url', regex: 'special' }] }, 'A B'],
      [
        {
          except: [
            { field: 'title', regex: 'A' },
            { field: 'tag', regex: '.' },
          ],
        },
        'B D',
      ],
      [{ q: 'fox', category }, 'A B'],
      [{ source: loose.id }, 'C D'],
    ];
    for (const [at, [conditions]] of cases.entries())
      await addRule(user, { ...conditions, actions: { label: `${at}` } });
    await filed.publish(
      user,
      {
        title: 'A',
        content_html: 'red <b>fox</b>',
        authors: [{ name: 'Zoë' }],
        date_published: '2020-05-01T00:00:00Z',
      },
      { title: 'B', content_html: 'A red fox', date_published: '2022-05-01T00:00:00Z' },
    );
    await loose.publish(
      user,
      { title: 'C', tags: ['Cats', 'Birds'] },
      { title: 'D', content_html: 'fox', url: `${publisher.origin}/special` },
    );
    await hasEntries(user, 4);

    for (const [at, [conditions, expected]] of cases.entries()) {
      const { matched, items } = await user.ok('POST', '/rules/preview', conditions);
      const found = {
        arrived: await titles(user, `label=${at}`),
        previewed: items.map(({ title }: { title: string }) => title).sort(),
      };
      const all = expected.split(' ');
      expect({ conditions, matched, ...found }).toEqual({
        conditions,
        matched: all.length,
        arrived: all,
        previewed: all,
      });
      if (Object.keys(conditions).join() !== 'q') continue;
      const { operation } = await user.ok('POST', '/userfeeds/read', conditions);
      expect(await titles(user, 'is_read=true')).toEqual(all);
      await user.ok('POST', `/operations/${operation}/undo`);
    }
  });

  it('matches among many patterns as it does alone', async () => {
    const user = await feedlog.user();
    const regexes = ['^a', 'a$', '(?i)\\bÉTÉ', '\\bb\\b', '^$', 'a.*c', '[^a-c ]', '(?s)b.c', '\\p{Han}'];
    for (const regex of regexes)
      await addRule(user, { pattern: { field: 'author', regex }, actions: { label: regex } });
    const names = ['a b', 'ba', 'xété', 'a b c', '港', ''];
    await new Source(publisher, ...names.map((name) => ({ title: `By ${name}`, authors: [{ name }] }))).addTo(user);
    await hasEntries(user, names.length);
    for (const regex of regexes) {
      const { items } = await user.ok('POST', '/rules/preview', { pattern: { field: 'author', regex } });
      expect(items).not.toEqual([]);
      expect(await user.list(`/userfeeds?label=${encodeURIComponent(regex)}`)).toEqual(items);
    }
  });

  it('is applied to old entries, and an undo takes back only what that changed', async () => {
    const user = await feedlog.user();
    await new Source(publisher, ...titled('Sale 1', 'Sale 2', 'News')).addTo(user);
    await user.ok('POST', '/userfeeds/read', { q: 'title:1' });
    const hook = receiver(publisher.page(''));
    const actions = { ...MUTE, label: 'Sales', webhook: hook.url };
    const { id } = await addRule(user, { pattern: { field: 'title', regex: '^Sale' }, actions });
    const { matched, operation } = await user.ok('POST', `/rules/${id}/apply`);
    expect([matched, await titles(user, 'is_read=true&label=Sales')]).toEqual([2, ['Sale 1', 'Sale 2']]);
    await user.ok('POST', `/operations/${operation}/undo`);
    expect([await titles(user, 'is_read=true'), await user.list('/labels'), hook.bodies]).toEqual([['Sale 1'], [], []]);
  });

  it('is changed field by field, and does not act on what came while there was none', async () => {
    const user = await feedlog.user();
    const source = await new Source(publisher).addTo(user);
    const rule = await addRule(user, { name: 'Mine', q: 'one', actions: MUTE });
    expect(await user.ok('PUT', `/rules/${rule.id}`, rule)).toEqual(rule);
    expect(await user.ok('PUT', `/rules/${rule.id}`, { q: 'two' })).toEqual({ ...rule, q: 'two' });
    await user.ok('PUT', `/rules/${rule.id}`, { except: [{ field: 'title', regex: 'two' }] });
    expect(await user.ok('PUT', `/rules/${rule.id}`, { except: null })).toEqual({ ...rule, q: 'two' });
    await source.publish(user, ...titled('one', 'two'));
    await hasEntries(user, 2);
    await user.ok('DELETE', `/rules/${rule.id}`);
    await source.publish(user, ...titled('two again'));
    await addRule(user, { q: 'two', actions: MUTE });
    expect(await titles(user, 'is_read=false')).toEqual(['one', 'two again']);
  });

  it.each([
    [{ pattern: { field: 'title', regex: '(a)\\1' } }, 'pattern.regex: must be in RE2 syntax'],
    [{ except: [{ field: 'title', regex: '(' }] }, 'except.0.regex: must be in RE2 syntax'],
    [{ pattern: { field: 'title', regex: '[a-z]{1000}'.repeat(20) } }, 'Use smaller repeats'],
    [{ pattern: { field: 'body', regex: 'a' } }, 'pattern.field: must be one of title'],
    [{ q: '?!' }, 'q: must hold a word or a date'],
    [{ actions: { read: false } }, 'actions: must have read'],
    [{ actions: { raed: true, star: true } }, 'raed'],
    [{ actions: { webhook: 'file:///hook' } }, 'actions.webhook: must be an absolute http'],
  ])('is refused for %j', async (fields, detail) => {
    const { status, body } = await (refused ??= await feedlog.user()).send('POST', '/rules', {
      actions: MUTE,
      ...fields,
    });
    expect([status, body.detail]).toEqual([400, expect.stringContaining(detail)]);
  });
  let refused: User | undefined;

  it('is suspended if it would pass the limit on labels, while the others go on [slow]', async () => {
    const user = await feedlog.user();
    const source = await new Source(
      publisher,
      ...titled(...'0123456789'.split('').flatMap((n) => [`a${n}`, `b${n}`])),
    ).addTo(user);
    for (const { id, title } of await user.list('/userfeeds'))
      await user.ok('PUT', `/userfeed/${id}`, { labels: Array.from({ length: 50 }, (_, n) => `${title} ${n}`) });
    const rules = [
      await addRule(user, { actions: { label: 'One more' } }),
      await addRule(user, { actions: { label: 'a0 0' } }),
    ];
    await source.publish(user, ...titled('New'));
    await hasEntries(user, 21);
    expect(await titles(user, 'label=a0 0')).toEqual(['New', 'a0']);
    expect(await user.list('/rules')).toMatchObject([
      { suspended: expect.stringContaining('1000 labels') },
      { suspended: null },
    ]);
    expect(await user.ok('PUT', `/rules/${rules[0].id}`, {})).toMatchObject({ suspended: null });
  });
});

it('never shows a muted entry as unread, and loses no other, while entries arrive', async () => {
  const [user, other] = await Promise.all([feedlog.user(), feedlog.user()]);
  const source = await new Source(publisher).addTo(other);
  await user.ok('POST', '/source', { url: source.url });
  await addRule(user, { q: 'title:muted', actions: MUTE });
  const client = new OfflineClient(user);
  const stream = `/reader/api/0/stream/contents/${ALL}?output=json&n=1000&xt=${READ}`;
  const [ROUNDS, unread] = [8, new Set<string>()];
  const note = (entries: Record<string, unknown>[]) =>
    entries.forEach(({ title, is_read }) => is_read || unread.add(title as string));
  let [mostCounted, isPublishing] = [0, true];
  const watching = [
    async () => note(await user.list('/userfeeds?limit=1000')),
    async () => note((await client.pull(7)).entries),
    async () => note((await user.ok('GET', stream)).items),
    async () => (mostCounted = Math.max(mostCounted, (await user.ok('GET', '/unread')).total)),
  ].map(async (look) => {
    while (isPublishing) await look();
  });
  for (let round = 0; round < ROUNDS; round++)
    await source.publish(
      other,
      ...titled(`Kept ${round}`, ...Array.from({ length: 10 }, (_, n) => `Muted ${round} ${n}`)),
    );
  await hasEntries(user, 11 * ROUNDS);
  isPublishing = false;
  await Promise.all(watching);

  for (const { discoveredAt } of await user.list('/userfeeds?q=kept'))
    note(await user.list(`/userfeeds?limit=1000&at=${discoveredAt}`));
  expect([...unread].filter((title) => !title.startsWith('Kept'))).toEqual([]);
  expect(mostCounted).toBeLessThanOrEqual(ROUNDS);
  expect(await client.catchUp()).toEqual(await readAfresh(user));
  expect((await other.ok('GET', '/unread')).total).toBe(11 * ROUNDS);
});

describe("a rule's webhook", () => {
  it('gets the entry, signed, and again under the same id until it takes it', async () => {
    const user = await feedlog.user();
    const source = await new Source(publisher).addTo(user);
    const hook = receiver(publisher.page(''), 500);
    const { id } = await addRule(user, { name: 'Alerts', q: 'outage', actions: { star: true, webhook: hook.url } });
    await source.publish(user, ...titled('An outage', 'All is well'));
    await until(() => hook.bodies.length === 2);

    const { secret } = await user.ok('GET', '/scrape/webhook-secret');
    const [entry] = await user.list('/userfeeds?is_starred=true');
    expect(new Webhook(secret).verify(hook.bodies[1]!, hook.requests[1] as never)).toEqual({
      type: 'rule.matched',
      timestamp: expect.any(String),
      data: { rule: { id, name: 'Alerts' }, entry },
    });
    expect(hook.requests[0]!['webhook-id']).toBe(hook.requests[1]!['webhook-id']);
  });

  it('gets nothing while the account is disabled', async () => {
    const [user, other] = await Promise.all([feedlog.user(), feedlog.user()]);
    const source = await new Source(publisher).addTo(other);
    await user.ok('POST', '/source', { url: source.url });
    const hook = receiver(publisher.page(''));
    await addRule(user, { actions: { webhook: hook.url } });
    await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { disabled: true });
    await source.publish(other, ...titled('One'));
    const [ended] = await until(async () => {
      const events = await feedlog.operator.list(`/admin/events?stream=rules-${user.id}&type=RuleWebhookEnded`);
      return events.length > 0 && events;
    });
    expect([ended.data.error, hook.bodies]).toEqual([expect.stringContaining('disabled'), []]);
  });

  it('goes through the address guard, and the rule tells of the refusal', async () => {
    const user = await feedlog.user();
    const webhook = publisher.origin.replace('127.0.0.1', '127.0.0.2');
    const { id } = await addRule(user, { actions: { webhook } });
    await new Source(publisher, ...titled('One')).addTo(user);
    expect(await until(async () => (await user.ok('GET', `/rules/${id}`)).webhookError)).toContain('FETCH_NETWORKS');
  });
});

it('does not act again when MongoDB is lost, and goes on with new entries [slow]', async () => {
  const user = await feedlog.user();
  const hook = receiver(publisher.page(''));
  await addRule(user, { actions: { ...MUTE, webhook: hook.url } });
  const source = await new Source(publisher, ...titled('Before')).addTo(user);
  const deliveries = () => feedlog.operator.list(`/admin/events?stream=rules-${user.id}&type=RuleWebhookEnded`);
  await until(async () => (await deliveries()).length === 1);
  await user.ok('PUT', `/userfeed/${(await user.list('/userfeeds'))[0].id}`, { is_read: false });

  await feedlog.stop();
  rmSync(join(feedlog.dataDir, 'mongo'), { recursive: true });
  await feedlog.start();
  await until(async () => (await feedlog.operator.list('/admin/sagas')).every(({ lag }) => lag === 0));
  await source.publish(user, ...titled('After'));
  await until(async () => (await deliveries()).length === 2);
  expect(hook.bodies.map((body) => JSON.parse(body).data.entry.title)).toEqual(['Before', 'After']);
  expect(await titles(user, 'is_read=false')).toEqual(['Before']);
});

it('exports rules without the path of a webhook, and erases them with the account', async () => {
  const user = await feedlog.user();
  const stored = async () => (await user.ok('GET', '/user/storage')).storedBytes;
  const before = await stored();
  const rule = await addRule(user, { q: 'quetzal', actions: { webhook: `${publisher.origin}/password` } });
  expect(await stored()).toBeGreaterThan(before);
  expect(await user.ok('GET', '/user/export')).toMatchObject({
    settings: { duplicates: 'keep' },
    rules: [{ ...rule, actions: {}, webhookOrigin: publisher.origin }],
  });
  expect((await user.get('/user/export')).text).not.toContain('/password');
  expect(await feedlog.logText()).toContain('quetzal');
  await user.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => !(await feedlog.logText()).includes('quetzal'));
});
