import { type Feedlog, PASSWORD } from '../../support/feedlog.js';
import { posts } from '../../support/publisher.js';
import { eventTypes } from '../../support/scraping.js';
import { until } from '../../support/until.js';
import type { SimulatedUser } from './simulated-user.js';
import type { Sites } from './sites.js';

const PATIENCE_MS = 90_000;
const ALL = 'limit=1000';

/** Expects a server that has recovered to hold all that its users were promised. */
export async function audit(feedlog: Feedlog, sites: Sites, actors: SimulatedUser[]) {
  await until(async () => (await feedlog.anonymous.get('/health/ready')).status === 200, PATIENCE_MS);
  await idle(feedlog);
  const sources = await Promise.all(actors.map((actor) => auditSources(actor, sites)));
  for (const feed of sites.feeds.filter(({ fetched, published }) => fetched < published)) {
    const reader = sources.findIndex((own) => own.has(feed.page.url));
    if (reader < 0) continue;
    await actors[reader]!.user.ok('POST', `/source/${sources[reader]!.get(feed.page.url)}/refresh`);
    feed.fetched = feed.published;
  }
  await Promise.all(
    actors.flatMap((actor, index) => [
      auditEntries(actor, sites, sources[index]!),
      auditTexts(actor),
      auditSignUps(feedlog, actor),
      auditTasks(actor, sites),
    ]),
  );
}

export async function verifyProjections(feedlog: Feedlog) {
  await idle(feedlog);
  await Promise.all(
    (await feedlog.operator.list('/admin/projections')).map(async ({ name }) => {
      const { differences } = await feedlog.operator.ok('POST', `/admin/projections/${name}/verify`);
      expect({ name, differences }).toEqual({ name, differences: [] });
    }),
  );
}

/** Waits for every projection, saga and job, and says which if one does not end. */
export async function idle({ operator }: Feedlog) {
  let busy: unknown[] = [];
  const isIdle = async () => {
    for (const path of ['/admin/projections', '/admin/sagas', '/admin/jobs']) {
      const { body } = await operator.get(`${path}?${ALL}`);
      busy = body.items?.filter(({ state, lag }) => state !== 'live' || lag > 0) ?? [body];
      if (busy.length > 0) return false;
    }
    return true;
  };
  await until(isIdle, PATIENCE_MS).catch(() => expect(busy).toEqual([]));
}

function expectOnce(shown: string[], promised: string[]) {
  expect(promised.filter((each) => !shown.includes(each))).toEqual([]);
  expect(shown).toEqual([...new Set(shown)]);
}

/** Gives each source's id by its address, once its entries have come with no refresh to help. */
async function auditSources({ user, sources }: SimulatedUser, sites: Sites) {
  const shown = await until(async () => {
    const list = await user.list(`/source?${ALL}`);
    // An imported source has no entries until its feed is polled for this user, whenever it was last polled for others.
    const started = new Set((await user.list(`/userfeeds?content=false&${ALL}`)).map(({ source }) => source));
    return list.every(({ id }) => started.has(id)) && list;
  }, PATIENCE_MS);
  const ids = new Map<string, string>((shown as { url: string; id: string }[]).map(({ url, id }) => [url, id]));
  expectOnce(
    (shown as { url: string }[]).map(({ url }) => url),
    [...sources.keys()].map(({ page }) => page.url),
  );
  for (const feed of sites.feeds) if (ids.has(feed.page.url)) sources.set(feed, ids.get(feed.page.url));
  return ids;
}

async function auditEntries({ user, flags }: SimulatedUser, sites: Sites, sources: Map<string, string>) {
  const entries = await user.list(`/userfeeds?content=false&${ALL}`);
  const recount: Record<string, number> = {};
  for (const { page, published } of sites.feeds) {
    const id = sources.get(page.url);
    if (!id) continue;
    const own = entries.filter(({ source }) => source === id);
    expect(own.map(({ title }) => title)).toEqual(posts(1, published).map(({ title }) => title));
    recount[id] = own.filter(({ is_read }) => !is_read).length;
  }
  const unread = await user.ok('GET', '/unread');
  expect(unread.sources).toEqual(recount);
  expect(unread.total).toBe(entries.filter(({ is_read }) => !is_read).length);

  expectOnce(
    entries.map(({ id }) => id),
    [...flags.keys()],
  );
  const wrong = entries.filter((entry) =>
    Object.entries({ is_read: false, is_starred: false, ...flags.get(entry.id) }).some(
      ([flag, promised]) => promised !== undefined && entry[flag] !== promised,
    ),
  );
  expect(wrong).toEqual([]);
  // Whichever way an unacknowledged write went, it must stay so.
  for (const { id, is_read, is_starred } of entries) flags.set(id, { is_read, is_starred });
}

async function auditTexts({ user, categories, comments }: SimulatedUser) {
  expectOnce(
    (await user.list(`/categories?${ALL}`)).map(({ name }) => name),
    categories,
  );
  for (const [entry, messages] of comments) {
    expectOnce(
      (await user.list(`/feed/${entry}?${ALL}`)).map(({ message }) => message),
      messages,
    );
  }
}

/** A sign-up that got no answer has left a whole account, or a free name. */
async function auditSignUps({ anonymous }: Feedlog, { signUps }: SimulatedUser) {
  for (const [username, granted] of signUps) {
    const credentials = { username, password: PASSWORD };
    const { status } = await anonymous.send('POST', '/user', credentials);
    expect(granted ? [409] : [201, 409]).toContain(status);
    const { token } = await anonymous.ok('POST', '/token', credentials);
    await anonymous.as(token).ok('DELETE', '/user', { password: PASSWORD });
  }
  signUps.clear();
}

async function auditTasks({ user, tasks }: SimulatedUser, { webhook }: Sites) {
  const shown = await user.list(`/scrape?${ALL}`);
  expectOnce(
    shown.map(({ taskId }) => taskId),
    tasks,
  );
  const told = new Set(webhook.bodies.map((body) => JSON.parse(body).data.taskId));
  for (const task of shown) {
    // A step may give up when kills cut all its attempts short.
    if (task.status !== 'completed') expect(task.error?.message).toContain('Feedlog stopped');
    expect(told).toContain(task.taskId);
    expectOnce(await eventTypes(user, `/scrape/${task.taskId}`), ['WebhookDelivered']);
  }
}
