import { Feedlog, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const ids = (items: { id: unknown }[]) => items.map(({ id }) => id);

/** Reads a list two rows at a time, and makes a change after the first page. */
async function listAround(user: User, path: string, change: () => Promise<unknown>) {
  let page = await user.ok('GET', `${path}?limit=2`);
  const items = [...page.items];
  await change();
  while (page.next) {
    page = await user.ok('GET', `${path}?limit=2&cursor=${page.next}`);
    items.push(...page.items);
  }
  return items;
}

async function userWithSources(...titles: string[]) {
  const user = await feedlog.user();
  const { id: category } = await user.ok('POST', '/category', { name: 'All' });
  const sources = [];
  for (const title of titles) {
    const feed = publisher.feed(posts(1, 1), title);
    const { id } = await user.ok('POST', '/source', { url: feed.url, category });
    const retitle = (to: string) => {
      // A new title is recorded only along with a change to the entries.
      feed.publish(posts(1, 2), to);
      return user.ok('POST', `/source/${id}/refresh`);
    };
    sources.push({ id, retitle, rename: (name: string | null) => user.ok('PUT', `/source/${id}`, { name }) });
  }
  return { user, category, sources };
}

it("lists each source once, with its new name, when feeds' titles change between pages", async () => {
  const { user, sources } = await userWithSources('B', 'C', 'D', 'E');
  const listed = await listAround(user, '/source', async () => {
    await sources[0]!.retitle('Z');
    await sources[3]!.retitle('A');
  });
  expect(ids(listed)).toEqual(ids(sources));
  expect(listed.at(-1).name).toBe('A');
  expect((await user.list('/source?limit=2')).map(({ name }) => name)).toEqual(['A', 'C', 'D', 'Z']);
});

it("lists each of a category's sources once when the user renames them between pages", async () => {
  const { user, category, sources } = await userWithSources('B', 'C', 'D', 'A');
  await sources[3]!.rename('E');
  const listed = await listAround(user, `/sources/${category}`, async () => {
    await sources[0]!.rename('Z');
    await sources[3]!.rename(null);
  });
  expect(ids(listed)).toEqual(ids(sources));
});

describe('categories', () => {
  async function userWithCategories() {
    const user = await feedlog.user();
    const categories: { id: number }[] = [];
    for (const name of ['B', 'C', 'D', 'E']) categories.push(await user.ok('POST', '/category', { name }));
    const rename = (index: number, name: string) => user.ok('PUT', `/category/${categories[index]!.id}`, { name });
    return { user, categories, rename };
  }

  it('are each listed once when they are renamed between pages', async () => {
    const { user, categories, rename } = await userWithCategories();
    const listed = await listAround(user, '/categories', () => Promise.all([rename(0, 'Z'), rename(3, 'A')]));
    expect(ids(listed)).toEqual(ids(categories));
  });

  it('refuse a cursor once the name that it was ordered by is forgotten', async () => {
    const { user, rename } = await userWithCategories();
    const listing = listAround(user, '/categories', async () => {
      for (let count = 0; count < 20; count++) await rename(3, `A${count}`);
    });
    await expect(listing).rejects.toThrow(/410.*first page/);
  });

  it('go on from a cursor that holds only a name', async () => {
    const { user, categories } = await userWithCategories();
    const cursor = Buffer.from(JSON.stringify(`c\0${categories[1]!.id}`)).toString('base64url');
    expect(ids((await user.ok('GET', `/categories?cursor=${cursor}`)).items)).toEqual(ids(categories.slice(2)));
  });
});
