import { Feedlog, type User } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { Publisher } from '../support/publisher.js';
import { readerApp } from '../support/clients/reader-app.js';
import { rss } from '../support/stored-feed.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests({ FETCH_NETWORKS: '127.0.0.1/32', ICON_HOSTS: 'any' });
let site: Publisher;
beforeEach(async () => void (site = await new Publisher().start()));
afterEach(() => site.stop());

const gif = (name: string) => `GIF89a ${name}`;
const naming = (icon: string) => `<image><url>${icon}</url></image>`;
const iconUrlOf = (user: User): Promise<string> => until(async () => (await user.list('/source'))[0].iconUrl);

async function subscriber(head = '', login = {}) {
  const user = await feedlog.user();
  const { url } = site.page(rss('', `<link>/</link>${head}`));
  return Object.assign(user, { source: await user.ok('POST', '/source', { url, ...login }) });
}

it("serves a feed's own icon without a token, at one address in every answer, and fetches it once", async () => {
  const icon = site.page(gif('own'), '/own');
  const user = await subscriber(naming('/own'));
  const { id, iconUrl } = user.source;
  expect(iconUrl).toContain(`${feedlog.url}/icons/`);
  const answer = await feedlog.anonymous.get(iconUrl);
  expect([answer.text, answer.headers.get('content-type')]).toEqual([gif('own'), 'image/gif']);
  expect(await (await readerApp(feedlog, user)).subscriptions()).toMatchObject([{ iconUrl }]);
  expect((await user.ok('GET', '/changes')).sources).toMatchObject([{ iconUrl }]);

  await user.ok('POST', `/source/${id}/refresh`);
  await feedlog.anonymous.ok('GET', iconUrl);
  expect(icon.requests).toHaveLength(1);
});

it('refuses the signature of one feed with the number of another', async () => {
  site.page(gif('own'), '/own');
  const [first, second] = [await subscriber(naming('/own')), await subscriber(naming('/own'))];
  const forged = first.source.iconUrl.replace(/icons\/\d+/, /icons\/\d+/.exec(second.source.iconUrl)![0]);
  for (const url of [forged, '/icons/1']) expect((await feedlog.anonymous.get(url)).status).toBe(404);
});

it.each([
  ['is no image', () => site.page('<html><script></script>').url],
  ['is too large', () => site.page(gif('a'.repeat(600_000))).url],
])("takes the page's icon if the feed's %s", async (_, own) => {
  site.page('<html><link rel="shortcut icon" href="/linked">', '/');
  site.page(gif('linked'), '/linked');
  site.page(gif('favicon'), '/favicon.ico');
  expect((await feedlog.anonymous.get(await iconUrlOf(await subscriber(naming(own()))))).text).toBe(gif('linked'));
});

it('fetches no icon from outside FETCH_NETWORKS', async () => {
  const outside = await loopback((_, response) => response.end(gif('outside')), '127.0.0.2');
  const { source } = await subscriber(naming(outside.url));
  expect([(await feedlog.anonymous.get(source.iconUrl)).status, outside.connections]).toEqual([404, 0]);
});

it('finds /favicon.ico in the background, and again once the derived data is dropped [slow]', async () => {
  const favicon = site.page(gif('favicon'), '/favicon.ico');
  const user = await subscriber();
  const { pathname } = new URL(await iconUrlOf(user));
  await feedlog.stop();
  await feedlog.start('--afresh');
  await until(async () => (await feedlog.anonymous.get(pathname)).text === gif('favicon'));
  expect(favicon.requests).toHaveLength(2);
});

it('gives no address for an icon that cannot be had', async () => {
  const user = await subscriber(naming('/missing'));
  await until(async () => (await user.list('/source'))[0].iconUrl === null);
  expect(await (await readerApp(feedlog, user)).subscriptions()).toMatchObject([{ iconUrl: '' }]);
});

it('asks a host for no other icon once it has answered 429', async () => {
  Object.assign(site.page('', '/busy'), { status: 429 });
  const [home, favicon] = [site.page('', '/'), site.page(gif('favicon'), '/favicon.ico')];
  const user = await subscriber(naming('/busy'));
  await until(async () => (await user.list('/source'))[0].iconUrl === null);
  expect([home.requests, favicon.requests]).toEqual([[], []]);
});

it('sandboxes an SVG', async () => {
  site.page('<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"><script>run()</script></svg>', '/own');
  const { headers } = await feedlog.anonymous.get((await subscriber(naming('/own'))).source.iconUrl);
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-type': 'image/svg+xml',
    'content-security-policy': expect.stringMatching(/^default-src 'none';.* sandbox$/),
    'x-content-type-options': 'nosniff',
  });
});

it('erases an icon with its private feed', async () => {
  site.page(gif('own'), '/own');
  const user = await subscriber(naming('/own'), { username: 'ada', password: 'secret' });
  const { id, iconUrl } = user.source;
  await feedlog.anonymous.ok('GET', iconUrl);
  await user.ok('DELETE', `/source/${id}`);
  await until(async () => (await feedlog.anonymous.get(iconUrl)).status === 404);
});

describe('ICON_HOSTS=feed', () => {
  const reserved = Feedlog.forTests({ ICON_HOSTS: 'feed' });

  it("passes over an icon on another host, and takes one from the feed's", async () => {
    const other = await loopback((_, response) => response.end(gif('other')), '127.0.0.2');
    site.page(gif('favicon'), '/favicon.ico');
    const user = await reserved.user();
    await user.ok('POST', '/source', { url: site.page(rss('', naming(other.url))).url });
    expect((await reserved.anonymous.get(await iconUrlOf(user))).text).toBe(gif('favicon'));
    expect(other.requests).toEqual([]);
  });
});

describe('ICON_HOSTS=none', () => {
  const plain = Feedlog.forTests({ ICON_HOSTS: 'none' });

  it('gives no address for the icon that a feed names', async () => {
    const user = await plain.user();
    const source = await user.ok('POST', '/source', { url: site.page(rss('', naming('/own'))).url });
    expect(source.iconUrl).toBeNull();
  });
});
