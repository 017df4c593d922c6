import { z } from 'zod';
import { type Feedlog, PASSWORD, type User } from '../feedlog.js';
import { posts, type Publisher } from '../publisher.js';

export const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
export const ALL = 'user/-/state/com.google/reading-list';
export const READ = 'user/-/state/com.google/read';
export const STARRED = 'user/-/state/com.google/starred';

// What the decoders of NetNewsWire, Capy Reader, Fluent Reader and RSS Guard require, taken together.
const digits = z.string().regex(/^\d+$/);
const continuation = z
  .string()
  .regex(/^[\w-]+$/)
  .optional();
const links = z.array(z.object({ href: z.string() })).min(1);
const item = z.object({
  id: z.string().regex(/^tag:google\.com,2005:reader\/item\/[\da-f]{16}$/),
  title: z.string(),
  author: z.string().optional(),
  published: z.int(),
  crawlTimeMsec: digits,
  timestampUsec: digits,
  summary: z.object({ content: z.string() }),
  canonical: links,
  alternate: links,
  enclosure: z.array(z.object({ href: z.string(), type: z.string() })),
  categories: z.array(z.string()),
  origin: z.object({ streamId: z.string(), title: z.string(), htmlUrl: z.string() }),
});
const contents = z.object({ id: z.string(), updated: z.int(), items: z.array(item), continuation });
const refs = z.object({ itemRefs: z.array(z.object({ id: digits })), continuation });
const subscription = z.object({
  id: z.string(),
  title: z.string(),
  categories: z.array(z.object({ id: z.string(), label: z.string() })),
  url: z.string(),
  htmlUrl: z.string(),
  iconUrl: z.string(),
});

export const longId = (id: string) => `tag:google.com,2005:reader/item/${BigInt(id).toString(16).padStart(16, '0')}`;

export function clientLogin(feedlog: Feedlog, Email: string, Passwd = PASSWORD) {
  return feedlog.anonymous.send('POST', '/accounts/ClientLogin', `${new URLSearchParams({ Email, Passwd })}`, FORM);
}

/** Speaks the Google Reader API, and refuses any answer that an app could not decode. */
export async function readerApp(feedlog: Feedlog, user: User, secret?: string) {
  const auth = /^Auth=([^\s=]+)$/m.exec((await clientLogin(feedlog, user.username, secret)).text)![1]!;
  const headers = { authorization: `GoogleLogin auth=${auth}` };
  const get = (path: string) => feedlog.anonymous.get(path.startsWith('/') ? path : `/reader/api/0/${path}`, headers);
  const post = (path: string, form?: string, type = FORM) =>
    feedlog.anonymous.send('POST', `/reader/api/0/${path}`, form, { ...headers, ...type });
  return {
    auth,
    get,
    post,
    write: async (path: string, form: string) =>
      expect(await post(path, form)).toMatchObject({ status: 200, text: 'OK' }),
    subscriptions: async () =>
      z.array(subscription).parse((await get('subscription/list?output=json')).body.subscriptions),
    stream: async (rest: string) => contents.parse((await get(`stream/contents${rest}`)).body),
    items: async (form: string, query = '') =>
      contents.parse((await post(`stream/items/contents${query}`, form)).body).items,
    async ids(query: string) {
      const ids = [];
      for (let c: string | undefined = ''; c !== undefined;) {
        const page = refs.parse((await get(`stream/items/ids?${query}${c && `&c=${c}`}`)).body);
        ids.push(...page.itemRefs.map(({ id }) => id));
        c = page.continuation;
      }
      return ids;
    },
  };
}

/** A new user with an app, and one source of three entries in the category `News`. `ids` are newest first. */
export async function appUser(feedlog: Feedlog, publisher: Publisher) {
  const user = await feedlog.user();
  const feed = publisher.feed(posts(1, 3));
  const category = await user.ok('POST', '/category', { name: 'News' });
  const source = await user.ok('POST', '/source', { url: feed.url, category: category.id });
  const listed = async (query = '') => (await user.list(`/userfeeds?${query}`)).map(({ id }) => id as string);
  const refresh = () => user.ok('POST', `/source/${source.id}/refresh`);
  const app = await readerApp(feedlog, user);
  return { user, feed, source, listed, refresh, app, stream: `feed/${source.id}`, ids: await listed() };
}
