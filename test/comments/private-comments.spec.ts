import { differences, rebuild } from '../retention/support.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

/** Two users who see the same entry. */
async function thread() {
  const [ann, bob] = [await feedlog.user(), await feedlog.user()];
  const { url } = publisher.feed(posts(1, 1));
  for (const user of [ann, bob]) await user.ok('POST', '/source', { url });
  const [{ id: feed }] = await ann.list('/userfeeds');
  return {
    ann,
    bob,
    feed,
    post: (user: User, message: string, rest = {}) => user.ok('POST', '/comment', { feed, message, ...rest }),
    erase: (user: User, id: number) => user.send('DELETE', `/feed/${feed}/comments/${id}`),
    messages: async (user: User) => (await user.list(`/feed/${feed}?limit=1`)).map(({ message }) => message),
  };
}

it('shows a private comment to its author, in order, and leaves no gap in the ids that others see', async () => {
  const { ann, bob, feed, post, messages } = await thread();
  await post(bob, 'First');
  expect(await post(ann, 'A note', { private: true })).toMatchObject({ private: true, author: ann.username });
  await post(bob, 'Second');
  await post(ann, 'Another', { private: true, parent: 2 });
  expect(await messages(ann)).toEqual(['First', 'A note', 'Second', 'Another']);
  expect(await bob.ok('GET', `/feed/${feed}?limit=2`)).toMatchObject({
    items: [1, 2].map((id) => ({ id, private: false })),
    next: null,
  });
  const exported = (await ann.ok('GET', '/user/export')).comments;
  expect(exported).toMatchObject([{ private: true }, { private: true }]);
});

it('lets only the author reply to or erase a private comment, and keeps the reply private', async () => {
  const { ann, bob, feed, post, erase, messages } = await thread();
  const { id } = await post(ann, 'A note', { private: true });
  const reply = async (user: User, parent: number, rest = {}) => {
    const { status, body } = await user.send('POST', '/comment', { feed, message: 'A reply', parent, ...rest });
    return [status, body.detail?.replace(parent, 'ID')];
  };
  expect(await reply(bob, id)).toEqual([404, 'parent: comment ID is not on this entry']);
  for (const rest of [{}, { private: true }, { private: false }])
    expect(await reply(bob, id, rest)).toEqual(await reply(bob, id + 100, rest));
  expect((await erase(bob, id)).status).toBe(404);
  expect(await reply(ann, id, { private: false })).toEqual([400, expect.stringMatching(/^private: /)]);
  await reply(ann, id);
  expect((await erase(ann, id)).status).toBe(204);
  expect([await messages(ann), await messages(bob)]).toEqual([[null, 'A reply'], []]);
});

it('keeps an erased comment as a place for a private reply only for the author of that reply', async () => {
  const { ann, bob, post, erase, messages } = await thread();
  const { id } = await post(bob, 'Withdrawn');
  await post(ann, 'A note', { private: true, parent: id });
  await erase(bob, id);
  expect([await messages(ann), await messages(bob)]).toEqual([[null, 'A note'], []]);
});

it("keeps a private comment from the operator's view of the log, and erases it with the account", async () => {
  const { ann, bob, post, messages } = await thread();
  await post(ann, 'quinquereme', { private: true });
  await post(bob, 'Stays', { private: true });
  const events = await feedlog.operator.list(`/admin/events?actor=${ann.id}`);
  expect(events.map(({ type }) => type)).toContain('CommentWritten');
  expect(JSON.stringify(events)).not.toContain('quinquereme');
  expect(await feedlog.logText()).toContain('quinquereme');

  await ann.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => !(await feedlog.logText()).includes('quinquereme'));
  expect(await differences(feedlog)).toEqual([]);
  await rebuild(feedlog);
  expect(await messages(bob)).toEqual(['Stays']);
});
