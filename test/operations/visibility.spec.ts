import { prune } from '../retention/support.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { importFile, starredItems } from '../support/imports.js';
import { posts, Publisher } from '../support/publisher.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

/** The explanation, which must agree with what the user gets. */
async function why(user: User, entry: string | number) {
  const { visible, reason, history } = await feedlog.operator.ok('GET', `/admin/users/${user.id}/entries/${entry}`);
  expect(visible).toBe((await user.get(`/userfeed/${entry}`)).status === 200);
  return { reason, history, types: history.map(({ type }) => type) };
}

it('follows an entry from its discovery to its pruning', async () => {
  const [user, late, feed] = [await feedlog.user(), await feedlog.user(), publisher.feed(posts(1, 1))];
  const { id: source } = await user.ok('POST', '/source', { url: feed.url });
  const [{ id }] = await user.list('/userfeeds');
  expect((await why(user, id)).reason).toBe(`The user subscribes to its feed, as source ${source}. It is unread.`);
  expect((await why(late, id)).reason).toMatch(/never subscribed/);
  expect((await why(user, Number(id) + 1)).reason).toMatch(/no such entry/);

  feed.publish(posts(2, 2));
  await user.ok('POST', `/source/${source}/refresh`);
  await late.ok('POST', '/source', { url: feed.url });
  expect(await why(late, id)).toMatchObject({
    reason: expect.stringMatching(/no longer offered/),
    types: ['EntryDiscovered', 'SourceAdded'],
  });

  await user.ok('PUT', `/userfeed/${id}`, { is_read: true, labels: ['Keep'] });
  await user.ok('DELETE', `/source/${source}`);
  expect((await why(user, id)).reason).toMatch(/deleted its source, but keeps it labelled.* marked read/);
  await user.ok('DELETE', '/labels/Keep');
  expect(await why(user, id)).toMatchObject({
    reason: expect.stringMatching(/deleted source .* no star, bookmark or label/),
    types: ['EntryDiscovered', 'SourceAdded', 'EntriesRead', 'EntriesLabelled', 'SourceRemoved', 'EntriesUnlabelled'],
  });

  await prune(feedlog, 0);
  const { reason, types } = await why(user, id);
  expect([reason, types.at(-1)]).toEqual(['Retention has pruned the entry.', 'EntriesPruned']);
});

it('explains an imported entry', async () => {
  const user = await feedlog.user();
  await importFile(user, starredItems([{ title: 'Old' }]));
  const [{ id }] = await user.list('/userfeeds?is_starred=true');
  expect((await why(user, id)).reason).toMatch(/imported it.* keeps it starred/);
  await user.ok('PUT', `/userfeed/${id}`, { is_starred: false });
  expect((await why(user, id)).reason).toMatch(/imported it, and no star/);
});

it("explains a private feed's entry without its secrets, and refuses an unknown account", async () => {
  const [owner, other] = [await feedlog.user(), await feedlog.user()];
  const { url } = publisher.page(publisher.feed(posts(1, 1)).body, '/feed?token=hunter2');
  await owner.ok('POST', '/source', { url, username: 'reader', password: 'hunter2' });
  const [{ id }] = await owner.list('/userfeeds');
  expect(JSON.stringify(await why(owner, id))).not.toContain('hunter2');
  expect((await why(other, id)).reason).toMatch(/another user's private feed/);
  expect((await feedlog.operator.get(`/admin/users/nobody/entries/${id}`)).status).toBe(404);
});

it("prints one user's events, by id or by name", async () => {
  const [user, other] = [await feedlog.user(), await feedlog.user()];
  for (const each of [user, other]) await each.ok('POST', '/category', { name: `Of ${each.username}` });
  const show = (actor: string) => feedlog.command('events', 'show', '--type', 'CategoryCreated', '--actor', actor);
  const [byId, byName, unknown] = await Promise.all([user.id, user.username, 'nobody'].map(show));
  expect(byId!.stdout.trim().split('\n')).toEqual([expect.stringContaining(`Of ${user.username}`)]);
  expect(byName).toEqual(byId);
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('No account has the name or id nobody') });
});
