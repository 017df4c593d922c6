import { z } from 'zod';
import type { SerialisedString } from '../../platform/http/serialised-string.js';
import { givenCredentials } from '../accounts/account/account.contract.js';
import { listOf } from '../../platform/http/fields.js';
import { categoryBody } from '../reading/subscriptions/subscription.contract.js';
import { labelName } from '../reading/labels/label.contract.js';
import { labelIn, parseItemId } from './names.js';

export { feedIn, labelIn, READING_LIST, SAVED_FEED, stateId, stateIn } from './names.js';

export const MAX_IDS = 200_000;
/** Readrops asks for this many, and follows no continuation. */
export const MAX_STREAM_ITEMS = 2500;
const MAX_ITEMS_BY_ID = 10_000;

/** Apps send a field that they have no value for as an empty one. */
function optional<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();
}

const stream = z.string().min(1).max(10_000);
const tags = listOf(z.string().max(1000), 100).default([]);
const name = categoryBody.shape.name;
/** The name in a label, validated as a category's name. Any other tag gives undefined. */
const label = z.string().transform(labelIn).pipe(name.optional());
const digits = z.coerce
  .string()
  .regex(/^\d{1,20}(\.\d+)?$/, 'must be a number')
  .transform(Number);

/** Apps count in seconds, milliseconds or microseconds. Gives the first and last microsecond meant, or nothing for 0. */
const timestamp = optional(
  digits.transform((count) => {
    if (count === 0) return undefined;
    const unit = count < 1e11 ? 1e6 : 1e3;
    const first = Math.floor(count < 1e14 ? count : count / unit) * unit;
    return { first, last: first + unit - 1 };
  }),
);

const itemId = z
  .string()
  .transform(parseItemId)
  .pipe(z.number({ error: "must be an item's id" }));

export const loginForm = z.object({
  Email: givenCredentials.shape.username.describe('The username.'),
  Passwd: givenCredentials.shape.password.describe('The password, or an API key.'),
});
export type LoginForm = z.output<typeof loginForm>;

export const streamQuery = z.object({
  s: optional(stream).describe('The stream; by default the reading list.'),
  n: optional(digits).describe('How many; 20 by default. Past the limit, the answer has a continuation.'),
  xt: tags.describe('States to leave out.'),
  it: tags.describe('States, a label or a feed to keep.'),
  ot: timestamp.describe('Only what arrived at this time or after.'),
  nt: timestamp.describe('Only what arrived at this time or before.'),
  r: optional(z.enum(['d', 'n', 'o'])).describe('`o` for oldest first; the others are newest first.'),
  c: optional(z.string().max(200)).describe('The `continuation` of the page before.'),
});
export type StreamQuery = z.output<typeof streamQuery>;

export const itemsForm = z.object({ i: listOf(itemId, MAX_ITEMS_BY_ID).default([]) });
export type ItemsForm = z.output<typeof itemsForm>;

/** A tag as it was sent, and the name in it if it is a label. */
const itemTag = z
  .string()
  .max(1000)
  .transform((tag, context) => {
    const parsed = labelName.optional().safeParse(labelIn(tag));
    for (const { message } of parsed.error?.issues ?? []) context.addIssue(`a label's name ${message}`);
    return { tag, label: parsed.data };
  });
const itemTags = listOf(itemTag, 100).default([]);

export const editTagForm = z.object({
  i: listOf(itemId, MAX_IDS).default([]),
  a: itemTags.describe('States and labels to add.'),
  r: itemTags.describe('States and labels to remove.'),
});
export type EditTagForm = z.output<typeof editTagForm>;

export const markAllForm = z.object({ s: stream, ts: timestamp.describe('What arrived after this stays unread.') });
export type MarkAllForm = z.output<typeof markAllForm>;

export const subscriptionForm = z.object({
  ac: z.enum(['subscribe', 'unsubscribe', 'edit']),
  s: listOf(stream, 1000),
  t: listOf(optional(name), 1000).default([]).describe('A title for each `s`.'),
  a: listOf(label, 100).default([]).describe('The label to move to, which is made if it is new.'),
  r: tags.describe('The label to leave.'),
});
export type SubscriptionForm = z.output<typeof subscriptionForm>;

export const quickAddForm = z.object({ quickadd: stream.describe("A feed's or a site's address.") });

export const renameTagForm = z.object({ s: stream, dest: label });
export type RenameTagForm = z.output<typeof renameTagForm>;

export const disableTagForm = z.object({ s: listOf(stream, 100) });

export const userInfoSchema = z.object({
  userId: z.string(),
  userName: z.string(),
  userProfileId: z.string(),
  userEmail: z.string(),
});
export type UserInfo = z.infer<typeof userInfoSchema>;

export const tagListSchema = z.object({
  tags: z.array(z.object({ id: z.string(), label: z.string().optional(), type: z.enum(['folder', 'tag']).optional() })),
});
export type TagList = z.infer<typeof tagListSchema>;

export const subscriptionListSchema = z.object({
  subscriptions: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      categories: z.array(z.object({ id: z.string(), label: z.string() })),
      url: z.string(),
      htmlUrl: z.string(),
      iconUrl: z.string(),
    }),
  ),
});
export type SubscriptionList = z.infer<typeof subscriptionListSchema>;

export const quickAddSchema = z.object({
  numResults: z.int(),
  query: z.string(),
  streamId: z.string().optional(),
  streamName: z.string().optional(),
  error: z.string().optional().describe('Why `numResults` is 0.'),
});
export type QuickAdd = z.infer<typeof quickAddSchema>;

export const unreadCountSchema = z.object({
  max: z.int(),
  unreadcounts: z.array(z.object({ id: z.string(), count: z.int(), newestItemTimestampUsec: z.string() })),
});
export type UnreadCount = z.infer<typeof unreadCountSchema>;

const continuation = z.string().optional();

export const itemRefsSchema = z.object({
  itemRefs: z.array(z.object({ id: z.string(), timestampUsec: z.string().optional() })),
  continuation,
});
export type ItemRefs = z.infer<typeof itemRefsSchema>;

const itemSchema = z.object({
  id: z.string(),
  title: z.string(),
  author: z.string(),
  published: z.int(),
  updated: z.int(),
  crawlTimeMsec: z.string(),
  timestampUsec: z.string(),
  summary: z.object({ content: z.string() }),
  canonical: z.array(z.object({ href: z.string() })),
  alternate: z.array(z.object({ href: z.string(), type: z.string() })),
  enclosure: z.array(z.object({ href: z.string(), type: z.string(), length: z.number().optional() })),
  categories: z.array(z.string()),
  origin: z.object({ streamId: z.string(), title: z.string(), htmlUrl: z.string() }),
});
export type Item = Omit<z.infer<typeof itemSchema>, 'summary'> & { summary: { content: string | SerialisedString } };

export const contentsSchema = z.object({ id: z.string(), updated: z.int(), items: z.array(itemSchema), continuation });
export type Contents = Omit<z.infer<typeof contentsSchema>, 'items'> & { items: Item[] };
