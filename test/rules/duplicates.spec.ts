import { OfflineClient, readAfresh } from '../support/clients/offline-client.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { Source, type Story, titles } from './support.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();
const LONG = 'The harbour reopens after a long winter';

const link = (path: string) => `${publisher.origin}${path}`;
const inMay = (day: number) => new Date(Date.UTC(2024, 4, day)).toISOString();

/** Each duplicate's title, and its original's. */
async function duplicates(user: User) {
  const entries = await user.list('/userfeeds?limit=1000');
  const titleOf = (id: string) => entries.find((entry) => entry.id === id).title;
  return Object.fromEntries(
    entries.flatMap(({ title, duplicateOf }) => (duplicateOf ? [[title, titleOf(duplicateOf)]] : [])),
  );
}

it('ties entries of different sources by their link, or by a long title within five days', async () => {
  const user = await feedlog.user();
  const weekly = 'Notes from the weekly meeting of the harbour board';
  const pairs: [Story, Story][] = [
    [
      { title: 'Link', url: link('/a') },
      { title: 'Link again', url: link('/a/?utm_source=feed&mtm_campaign=x') },
    ],
    [
      { title: 'Page 1', url: link('/b?p=1') },
      { title: 'Page 2', url: link('/b?p=2') },
    ],
    [
      { title: 'Home', url: link('/') },
      { title: 'Home too', url: link('/') },
    ],
    [
      { title: LONG, date_published: inMay(1) },
      { title: `“${LONG.toUpperCase()}!”`, date_published: inMay(5) },
    ],
    [
      { title: weekly, date_published: inMay(1) },
      { title: weekly, date_published: inMay(8) },
    ],
    [{ title: 'Weekly update' }, { title: 'Weekly update' }],
    [{ title: '港が長い冬の後に再び開かれる' }, { title: '港が長い冬の後に再び開かれる。' }],
    [
      { title: 'Episode 1', url: link('/show') },
      { title: 'Review', url: link('/show') },
    ],
  ];
  const dated = (story: Story) => ({ date_published: inMay(1), ...story });
  const second = await new Source(publisher).addTo(user);
  await new Source(publisher, ...pairs.map(([first]) => dated(first)), {
    title: 'Episode 2',
    url: link('/show'),
  }).addTo(user);
  expect(await duplicates(user)).toEqual({});
  await second.publish(user, ...pairs.map(([, later]) => dated(later)));
  expect(await duplicates(user)).toEqual({
    'Link again': 'Link',
    [`“${LONG.toUpperCase()}!”`]: LONG,
    '港が長い冬の後に再び開かれる。': '港が長い冬の後に再び開かれる',
  });
  expect(await titles(user, 'is_read=true')).toEqual([]);

  const [{ id, duplicateOf }] = await user.list('/userfeeds?q=title:again');
  const { entries } = await new OfflineClient(user).catchUp();
  for (const entry of [
    entries[id],
    await user.ok('GET', `/userfeed/${id}`),
    await user.ok('PUT', `/userfeed/${id}`, { is_read: true }),
  ])
    expect(entry.duplicateOf).toBe(duplicateOf);
});

it("takes the copy that each user got first for the original, and never another user's", async () => {
  const [ann, bob] = await Promise.all([feedlog.user(), feedlog.user()]);
  const [one, two] = ['One', 'Two'].map((title) => new Source(publisher, { title, url: link('/story') })) as [
    Source,
    Source,
  ];
  for (const source of [one, two]) await source.addTo(ann);
  for (const source of [new Source(publisher), two]) await source.addTo(bob);
  expect([await duplicates(ann), await duplicates(bob)]).toEqual([{ Two: 'One' }, {}]);
  await one.addTo(bob);
  expect(await duplicates(bob)).toEqual({ One: 'Two' });
  const client = new OfflineClient(bob);
  await client.catchUp();
  await bob.ok('DELETE', `/source/${two.id}`);
  expect(await duplicates(bob)).toEqual({});
  expect(await client.catchUp()).toEqual(await readAfresh(bob));
});

it('lets new duplicates arrive read for a user who asks', async () => {
  const user = await feedlog.user();
  expect(await user.ok('GET', '/user/settings')).toEqual({ duplicates: 'keep' });
  const story = (title: string) => ({ title, url: link('/news') });
  for (const title of ['First', 'Before']) await new Source(publisher, story(title)).addTo(user);
  expect(await user.ok('PUT', '/user/settings', { duplicates: 'read' })).toEqual({ duplicates: 'read' });
  await new Source(publisher, story('During'), { title: 'Other' }).addTo(user);
  await until(async () => (await titles(user)).length === 4);
  await user.ok('PUT', '/user/settings', { duplicates: 'keep' });
  await new Source(publisher, story('After')).addTo(user);

  const read = await user.list('/userfeeds?is_read=true');
  expect(read).toMatchObject([{ title: 'During' }]);
  expect((await user.list(`/userfeed/${read[0].id}/history`)).at(-1)).toMatchObject({ data: { rule: 'duplicates' } });
  expect(await duplicates(user)).toEqual({ Before: 'First', During: 'First', After: 'First' });
});
