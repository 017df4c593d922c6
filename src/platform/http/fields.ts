import { z } from 'zod';
import { Invalid } from '../primitives/problems.js';

/** A boolean, also as forms and query strings spell it. */
export const flag = z.union([z.boolean(), z.enum(['true', 'false']).transform((text) => text === 'true')], {
  error: 'must be true or false',
});

/** A whole number from `min` to `max`, also as digits. */
export function wholeNumber(min: number, max: number): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    z.int('must be a whole number').min(min, `must be at least ${min}`).max(max, `must be at most ${max}`),
  );
}

export const positiveInt = wholeNumber(1, Number.MAX_SAFE_INTEGER);

/** Text that a person typed: trimmed, not empty, and storable as it is. */
export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .trim()
    .min(1, 'must not be empty')
    .max(maxLength, `must be at most ${maxLength} characters`)
    .refine((value) => !/[\0\p{Surrogate}]/u.test(value), 'must be valid Unicode with no zero character');
}

/** A list. A single string counts as a list of one, which is how a form sends it. */
export function listOf<Item extends z.ZodType>(item: Item, max: number): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item).max(max));
}

export const time = z.iso.datetime();

/** A time that a client gives, with any offset. */
export const givenTime = z.preprocess(
  // A query string turns the plus of an offset into a space.
  (value) => (typeof value === 'string' ? value.replace(/ (?=\d\d:\d\d$)/, '+') : value),
  z.iso.datetime({ offset: true, error: 'must be a time such as 2030-01-31T12:00:00Z' }),
);

export const pageQuery = z.object({
  limit: wholeNumber(1, 1000).default(50).describe('At most 1,000; 50 by default.'),
  cursor: z.string().max(1000).optional().describe('The `next` of the page before.'),
});

export type PageQuery = z.output<typeof pageQuery>;

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** An opaque token for a client to send back. */
export function encodeToken(value: unknown): string {
  return Buffer.from(JSON.stringify(value)).toString('base64url');
}

export function decodeToken<T>(field: string, schema: z.ZodType<T>, token: string): T {
  try {
    return schema.parse(JSON.parse(Buffer.from(token, 'base64url').toString()));
  } catch {
    throw new Invalid(`${field}: is not one that Feedlog gave out for this list`);
  }
}

/** Pages items that are in memory, in the order of a unique key, so that a change between pages skips nothing. */
export function paginate<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
  { limit, cursor }: PageQuery,
): Page<Item> {
  const after = cursor ? decodeToken('cursor', z.string(), cursor) : '';
  const rest = [...items]
    .map((item) => ({ item, key: keyOf(item) }))
    .filter(({ key }) => key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  return {
    items: rest.slice(0, limit).map(({ item }) => item),
    next: rest.length > limit ? encodeToken(rest[limit - 1]?.key) : null,
  };
}
