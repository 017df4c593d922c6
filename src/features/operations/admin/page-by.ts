import type { z } from 'zod';
import { decodeToken, encodeToken, type Page, type PageQuery } from '../../../platform/http/fields.js';

/** A page of what `read` gives in the order of a unique field. The default of `key` comes before all its values. */
export async function pageBy<Field extends string, Key, Item extends Record<Field, Key>>(
  field: Field,
  key: z.ZodType<Key>,
  { limit, cursor }: PageQuery,
  read: (after: Key, limit: number) => Promise<Item[]>,
): Promise<Page<Item>> {
  const found = await read(cursor ? decodeToken('cursor', key, cursor) : key.parse(undefined), limit + 1);
  const last = found[limit - 1];
  return { items: found.slice(0, limit), next: last && found.length > limit ? encodeToken(last[field]) : null };
}
