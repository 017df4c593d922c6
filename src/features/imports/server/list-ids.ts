import { UnreadableArchive } from '../archive/archive.js';

/** A server may send fewer. Miniflux sends 1,000. */
const IDS_AT_ONCE = 10_000;
/** The page sizes of further readings, as parts of the server's own. Each puts the page breaks elsewhere. */
const OTHER_PAGE_SIZES = [0.93, 0.79, 0.67, 0.53];

/** Asks for a page of up to `size` ids. */
export type ReadPage = (size: number, continuation?: string) => Promise<{ ids: string[]; continuation: string | null }>;

/**
 * Lists up to `limit` ids of one stream. Miniflux pages by offset in an order that leaves equal dates unordered, so a page
 * break among those repeats some ids and skips as many others. Such a list is read again with other page breaks.
 * `missing` is how many ids never came.
 */
export async function listIds(readPage: ReadPage, limit: number): Promise<{ ids: Set<string>; missing: number }> {
  const { ids, sent, pageSize } = await readOnce(readPage, IDS_AT_ONCE, limit);
  for (const part of OTHER_PAGE_SIZES) {
    if (ids.size >= Math.min(sent, limit)) break;
    const again = await readOnce(readPage, Math.ceil(part * pageSize), limit);
    for (const id of again.ids) ids.add(id);
    // An entry that arrived during the first reading also repeats an id, and skips none.
    if (again.ids.size === again.sent) return { ids, missing: 0 };
  }
  return { ids, missing: Math.max(0, Math.min(sent, limit) - ids.size) };
}

/** `sent` includes repeated ids. */
async function readOnce(
  readPage: ReadPage,
  size: number,
  limit: number,
): Promise<{ ids: Set<string>; sent: number; pageSize: number }> {
  const list = { ids: new Set<string>(), sent: 0, pageSize: 0 };
  const continuations = new Set<string>();
  for (let next: string | undefined; list.sent < limit;) {
    const { ids, continuation } = await readPage(size, next);
    for (const id of ids) list.ids.add(id);
    list.sent += ids.length;
    list.pageSize = Math.max(list.pageSize, ids.length);
    if (!continuation || ids.length === 0) break;
    if (continuations.has(continuation)) throw new UnreadableArchive('The other server repeats a page of its entries.');
    continuations.add((next = continuation));
  }
  return list;
}
