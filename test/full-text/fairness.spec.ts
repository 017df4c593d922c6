import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { mongoText } from '../support/mongo.js';
import { Publisher } from '../support/publisher.js';
import { article, gated } from '../support/scraping.js';
import { until } from '../support/until.js';

/** How many pages one queue may have under way on one host. */
const AT_ONCE = 5;
const feedlog = Feedlog.forTests({ RATE_LIMIT: 'on' });
const [site, otherSite] = [Publisher.forTests(), Publisher.forTests()];

let count = 0;
function feedOf(page: { url: string }, entries: number) {
  const item = () =>
    `<item><guid isPermaLink="false">${++count}</guid><title>${count}</title><link>${page.url}</link></item>`;
  return site.page(`<rss><channel>${Array.from({ length: entries }, item).join('')}</channel></rss>`).url;
}

const statuses = async (user: User) => (await user.list('/userfeeds')).map(({ processing }) => processing?.status);
const completed = (user: User) => until(async () => (await statuses(user)).every((status) => status === 'completed'));
const jobsOf = async ({ id }: User) =>
  (await feedlog.operator.list('/admin/jobs')).filter(({ owner }) => owner.startsWith(id));

/** Asks for the full text of each entry of a feed. */
const WAYS = {
  'a source': (user: User, url: string) => user.ok('POST', '/source', { url, fullText: true }),
  'entries on demand': async (user: User, url: string) => {
    await user.ok('POST', '/source', { url });
    for (const { id } of await user.list('/userfeeds'))
      await user.ok('POST', `/userfeed/${id}/process`, { stages: [] });
  },
};

it.each(Object.entries(WAYS))("keeps one user's backlog from %s out of another's way", async (_, ask) => {
  const [ann, bob, slow] = [await feedlog.user(), await feedlog.user(), gated(site)];
  await ask(ann, feedOf(slow, AT_ONCE + 2));
  await until(() => slow.waiting.size === AT_ONCE);
  await ask(bob, feedOf(site.page(article()), 1));
  await completed(bob);
  expect(await statuses(ann)).toEqual(Array(AT_ONCE + 2).fill('pending'));
  const requests = JSON.stringify(await feedlog.operator.list('/admin/events?type=ScrapeRequested'));
  expect(requests).not.toMatch(new RegExp(`${ann.id}|${bob.id}`));
  slow.open();
  await completed(ann);
});

it('moves an entry that a second user asks for out of the longer queue', async () => {
  const [ann, bob, slow] = [await feedlog.user(), await feedlog.user(), gated(site)];
  await WAYS['a source'](ann, feedOf(slow, AT_ONCE + 2));
  await until(() => slow.waiting.size === AT_ONCE);
  const url = feedOf(site.page(article()), 1);
  await WAYS['a source'](ann, url);
  await until(async () => (await jobsOf(ann)).length === AT_ONCE + 3);
  await WAYS['a source'](bob, url);
  await completed(bob);
  expect(slow.waiting.size).toBe(AT_ONCE);
  slow.open();
  await completed(ann);
});

it("finishes a shared feed's entries for others when the account that asked is erased", async () => {
  const [ann, bob, slow] = [await feedlog.user(), await feedlog.user(), gated(site)];
  const url = feedOf(slow, AT_ONCE + 2);
  await bob.ok('POST', '/source', { url });
  await WAYS['entries on demand'](ann, url);
  await until(async () => (await jobsOf(ann)).length === AT_ONCE + 2);
  await ann.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => (await jobsOf(ann)).length === 0);
  slow.open();
  await completed(bob);
  await until(async () => !(await mongoText(feedlog)).includes(`"owner":"${ann.id}`));
});

it('counts an entry on demand towards the quota of the user who asked', async () => {
  const [user, slow] = [await feedlog.user(), gated(otherSite)];
  await WAYS['entries on demand'](user, feedOf(slow, 1));
  await until(() => slow.waiting.size === 1);
  const batch = (size: number) => user.send('POST', '/scrape/batch', { urls: Array(size).fill(slow.url), stages: [] });
  expect((await batch(1000)).status).toBe(202);
  expect((await batch(1000)).body).toMatchObject({ status: 429, detail: expect.stringContaining('You have 1001') });
});
