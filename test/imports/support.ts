import { crc32, deflateRawSync } from 'node:zlib';
import type { Client } from '../support/client.js';
import type { Feedlog, User } from '../support/feedlog.js';

/** By title, each entry's marks as words, with `kept` for one that has no source. */
export async function marksOf(user: Client) {
  // An entry with no source is listed only by a mark that keeps it.
  const byLabel = (await user.list('/labels')).map(({ name }) => `label=${encodeURIComponent(name)}`);
  const filters = ['', 'is_starred=true', 'is_bookmarked=true', ...byLabel];
  const lists = await Promise.all(filters.map((filter) => user.list(`/userfeeds?${filter}`)));
  const entries = [...new Map(lists.flat().map((entry) => [entry.id, entry])).values()];
  const marks = entries.map(({ title, source, is_read, is_starred, is_bookmarked, labels }) => {
    const words = [!source && 'kept', is_read && 'read', is_starred && 'starred', is_bookmarked && 'bookmarked'];
    return [title, [...words, ...labels].filter(Boolean).join(' ')];
  });
  expect(new Set(marks.map(([title]) => title)).size).toBe(entries.length);
  return Object.fromEntries(marks);
}

/** Expects `work` to record nothing but the import itself. */
export async function expectNoChange(feedlog: Feedlog, user: User, work: () => Promise<unknown>) {
  const recorded = async () =>
    (await feedlog.operator.list(`/admin/events?actor=${user.id}&limit=1000`))
      .filter(({ stream }) => !/^(imports|account)-/.test(stream))
      .map(({ type }) => type);
  const before = await recorded();
  expect(before).not.toEqual([]);
  await work();
  expect(await recorded()).toEqual(before);
}

/** Each file's header claims `size` bytes, if that is given. */
export function zip(files: Record<string, string | Uint8Array>, size?: number) {
  const numbers = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const shorts = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, content] of Object.entries(files)) {
    const [name, data, packed] = [Buffer.from(path), Buffer.from(content), deflateRawSync(content)];
    const sizes = numbers(crc32(data), packed.length, size ?? data.length);
    const header = Buffer.concat([shorts(20, 0x800, 8, 0, 33), sizes, shorts(name.length, 0)]);
    const listing = [numbers(0x02014b50), shorts(20), header, shorts(0, 0, 0), numbers(0, body.length), name];
    directory = Buffer.concat([directory, ...listing]);
    body = Buffer.concat([body, numbers(0x04034b50), header, name, packed]);
  }
  const count = Object.keys(files).length;
  const end = [numbers(0x06054b50), shorts(0, 0, count, count), numbers(directory.length, body.length), shorts(0)];
  return Buffer.concat([body, directory, ...end]);
}
