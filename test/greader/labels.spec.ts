import { appUser } from '../support/clients/reader-app.js';
import { Feedlog } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const tag = (name: string) => `user/-/label/${name}`;

async function labelling() {
  const account = await appUser(feedlog, publisher);
  const { app, user } = account;
  return {
    ...account,
    labels: async () => (await user.list('/labels')).map(({ name }) => name),
    tags: async () => (await app.get('tag/list')).body.tags.slice(1).map(({ label, type }) => `${type} ${label}`),
    counts: async (name: string) =>
      (await app.get('unread-count')).body.unreadcounts.filter(({ id }) => id === tag(name)).map(({ count }) => count),
  };
}

it('adds, lists, counts, marks, renames and deletes a label', async () => {
  const { app, user, ids, stream, listed, labels, tags, counts } = await labelling();
  await app.write('edit-tag', `i=${ids.join('&i=')}&a=${tag('Work')}&a=${tag('Later')}`);
  await app.write('edit-tag', `i=${ids[2]}&r=${tag('Work')}`);
  await app.write('edit-tag', `i=${ids[0]}&r=${tag('Later')}`);
  expect(await listed('label=Work')).toEqual([ids[0], ids[1]]);
  expect(await tags()).toEqual(['folder News', 'tag Later', 'tag Work']);
  expect(await app.ids(`s=${tag('Work')}&n=1`)).toEqual([ids[0], ids[1]]);
  expect(await app.ids(`s=${tag('Work')}&it=${tag('Later')}`)).toEqual([ids[1]]);
  expect((await app.items(`i=${ids[0]}`))[0]!.categories.slice(1)).toEqual([tag('News'), tag('Work')]);
  expect(await counts('Work')).toEqual([2]);

  await app.write('mark-all-as-read', `s=${tag('Work')}`);
  expect([await listed('is_read=false'), await counts('Work')]).toEqual([[ids[2]], [0]]);

  await app.write('subscription/edit', `ac=unsubscribe&s=${stream}`);
  await app.write('rename-tag', `s=${tag('Work')}&dest=${tag('Done')}`);
  await app.write('disable-tag', `s=${tag('Later')}`);
  expect(await labels()).toEqual(['Done']);
  expect((await app.stream(`/${tag('Done')}`)).items.map(({ origin }) => origin.streamId)).toEqual([
    'feed/none',
    'feed/none',
  ]);
  expect((await user.get(`/userfeed/${ids[2]}`)).status).toBe(404);
});

it('takes a name that is a folder and a label for the entries of both, but renames and deletes the folder', async () => {
  const { app, user, ids, listed, labels, tags, counts } = await labelling();
  const { id: outside } = await user.ok('POST', '/source', { url: publisher.feed(posts(1, 2)).url });
  const [labelled, other] = await listed(`source=${outside}`);
  await app.write('edit-tag', `i=${labelled}&i=${ids[0]}&a=${tag('News')}`);
  expect(await tags()).toEqual(['folder News', 'tag News']);
  expect(await app.ids(`s=${tag('News')}`)).toEqual([labelled, ...ids]);
  expect((await app.items(`i=${ids[0]}`))[0]!.categories.slice(1)).toEqual([tag('News')]);
  expect(await counts('News')).toEqual([4]);
  await app.write('mark-all-as-read', `s=${tag('News')}`);
  expect(await listed('is_read=false')).toEqual([other]);

  await app.write('rename-tag', `s=${tag('News')}&dest=${tag('Papers')}`);
  expect(await tags()).toEqual(['folder Papers', 'tag News']);
  await app.write('rename-tag', `s=${tag('News')}&dest=${tag('Papers')}`);
  await app.write('disable-tag', `s=${tag('Papers')}`);
  expect([await user.list('/categories'), await labels()]).toEqual([[], ['Papers']]);
});

it('refuses a label whose name is too long', async () => {
  const { app, ids } = await labelling();
  const long = tag('x'.repeat(201));
  await app.write('edit-tag', `i=${ids[0]}&a=${tag('Short')}`);
  const answers = [
    await app.post('edit-tag', `i=${ids[0]}&a=${long}`),
    await app.post('rename-tag', `s=${tag('Short')}&dest=${long}`),
  ];
  expect(answers.map(({ body }) => body.detail)).toEqual([
    "a.0: a label's name must be at most 200 characters",
    "dest: a label's name must be at most 200 characters",
  ]);
});
