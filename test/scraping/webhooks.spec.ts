import { Webhook } from 'standardwebhooks';
import { Feedlog, type User } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { Publisher } from '../support/publisher.js';
import { article, receiver, scrape } from '../support/scraping.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests({ FETCH_NETWORKS: '127.0.0.1/32' });
const site = Publisher.forTests();
const ALONE = { stages: [] };
let ann: User;
let bob: User;

beforeAll(async () => {
  [ann, bob] = await Promise.all([feedlog.user(), feedlog.user()]);
});

describe('a webhook', () => {
  const delivery = async (path: string) =>
    until(async () => (await ann.list(`${path}/history`)).find(({ type }) => type.startsWith('Webhook')));

  it('is signed, and sent again under the same id until it is taken', async () => {
    const hook = receiver(site.page(''), 500);
    const path = await scrape(ann, site.page(article()).url, { webhook: hook.url });
    expect(await delivery(path)).toMatchObject({ type: 'WebhookDelivered', data: { attempts: 2, status: 200 } });
    const verify = (secret: string) => new Webhook(secret).verify(hook.bodies[1]!, hook.requests[1] as never);
    const { secret } = await ann.ok('GET', '/scrape/webhook-secret');
    const data = await ann.ok('GET', path);
    expect(verify(secret)).toEqual({ type: 'scrape.completed', timestamp: data.updatedAt, data });
    expect(hook.requests[0]!['webhook-id']).toBe(hook.requests[1]!['webhook-id']);

    const others = [await bob.ok('GET', '/scrape/webhook-secret'), await ann.ok('POST', '/scrape/webhook-secret')];
    for (const other of others) expect(() => verify(other.secret)).toThrow('No matching signature');
    expect(await ann.ok('GET', '/scrape/webhook-secret')).toEqual(others[1]);
  });

  it('tells of a failure, and of the retry that follows', async () => {
    const hook = receiver(site.page(''));
    const path = await scrape(ann, receiver(site.page(article()), 404).url, { webhook: hook.url, ...ALONE });
    await delivery(path);
    await ann.ok('POST', `${path}/retry`);
    await until(() => hook.bodies.length === 2);
    expect(hook.bodies.map((body) => JSON.parse(body).type)).toEqual(['scrape.failed', 'scrape.completed']);
    expect(hook.requests[0]!['webhook-id']).not.toBe(hook.requests[1]!['webhook-id']);
  });

  it('goes through the guard, follows no redirect, and ends at 410', async () => {
    const forbidden = await loopback((_, response) => response.end(), '127.0.0.2');
    const target = site.page('');
    const moved = receiver(Object.assign(site.page(''), { headers: { location: target.url } }), 307, 410);
    const sent = async (webhook: string) =>
      delivery(await scrape(ann, site.page(article()).url, { webhook, ...ALONE }));
    expect(await sent(forbidden.url)).toMatchObject({ type: 'WebhookFailed', data: { code: 'blocked_address' } });
    expect(await sent(moved.url)).toMatchObject({ type: 'WebhookFailed', data: { code: 'http_status', attempts: 2 } });
    expect([forbidden.connections, target.requests.length]).toEqual([0, 0]);
  });
});
