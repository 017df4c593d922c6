import { clear, createStore, delMany, get, getMany, keys, set, setMany, type UseStore } from 'idb-keyval';
import type { Entry } from '../api/types.js';

const MAX_ENTRIES = 2000;
const WRITE_AFTER_MS = 200;

interface CopiedEntry {
  entry: Entry;
  copiedAt: number;
}

const database = (name: string): UseStore => createStore(`feedlog${location.pathname}${name}`, name);
const [entryCopies, mediaCopies, sidebarCopy] = [database('entries'), database('media'), database('sidebar')];

const unwritten = new Map<string, Entry>();
let isClosed = false;
let lastWrite: Promise<unknown> = Promise.resolve();

/** Writes run one after another. One that fails, as on a full disk, only makes less readable offline. */
function write(step: () => Promise<unknown>): Promise<unknown> {
  return (lastWrite = lastWrite.then(() => isClosed || step()).catch(console.warn));
}

async function drop(ids: IDBValidKey[]): Promise<void> {
  await Promise.all([delMany(ids, entryCopies), delMany(ids, mediaCopies)]);
}

async function allCopies(): Promise<CopiedEntry[]> {
  const copies = await getMany<CopiedEntry | undefined>(await keys(entryCopies), entryCopies);
  return copies.filter((copy) => copy !== undefined);
}

async function writeEntries(): Promise<void> {
  const copies = [...unwritten].map(([id, entry]): [string, CopiedEntry] => [id, { entry, copiedAt: Date.now() }]);
  unwritten.clear();
  await setMany(copies, entryCopies);
  if ((await keys(entryCopies)).length <= MAX_ENTRIES) return;
  // A quarter goes at once, because finding the oldest reads them all.
  const newestFirst = (await allCopies()).sort((a, b) => b.copiedAt - a.copiedAt);
  await drop(newestFirst.slice(MAX_ENTRIES * 0.75).map(({ entry }) => entry.id));
}

export function copyEntry(entry: Entry): void {
  if (unwritten.size === 0) setTimeout(() => void write(writeEntries), WRITE_AFTER_MS);
  unwritten.set(entry.id, entry);
}

export async function copiedEntry(id: string): Promise<Entry | undefined> {
  return (await get<CopiedEntry>(id, entryCopies))?.entry;
}

export async function copiedEntries(): Promise<Entry[]> {
  return (await allCopies()).map(({ entry }) => entry);
}

/** Merges each change into the copy of its entry, if there is one. */
export function patchCopies(changes: (Partial<Entry> & { id: string })[]): void {
  if (changes.length === 0) return;
  void write(async () => {
    const copies = await getMany<CopiedEntry | undefined>(
      changes.map(({ id }) => id),
      entryCopies,
    );
    const patched = copies.flatMap((copy, index): [string, CopiedEntry][] =>
      copy ? [[copy.entry.id, { ...copy, entry: { ...copy.entry, ...changes[index] } }]] : [],
    );
    await setMany(patched, entryCopies);
  });
}

export function dropCopies({ entries, sources }: { entries: string[]; sources: string[] }): void {
  if (entries.length + sources.length === 0) return;
  void write(async () => {
    await writeEntries();
    const ofSources =
      sources.length > 0 ? (await copiedEntries()).filter(({ source }) => sources.includes(source ?? '')) : [];
    await drop([...entries, ...ofSources.map(({ id }) => id)]);
  });
}

/** Keeps the proxy's addresses for an entry's images. With them, the browser finds the images in its own cache. */
export function copyMedia(entryId: string, addresses: Record<string, string>): void {
  void write(async () => set(entryId, { ...(await copiedMedia(entryId)), ...addresses }, mediaCopies));
}

export function copiedMedia(entryId: string): Promise<Record<string, string> | undefined> {
  return get(entryId, mediaCopies);
}

export function copySidebar(part: 'catalog' | 'counts', value: object): void {
  void write(() => set(part, value, sidebarCopy));
}

export function copiedSidebar<Value>(part: 'catalog' | 'counts'): Promise<Value | undefined> {
  return get(part, sidebarCopy);
}

/** With `forGood`, this page writes nothing afterwards. */
export async function eraseCopy({ forGood = false } = {}): Promise<void> {
  await write(() => {
    isClosed = forGood;
    return Promise.all([entryCopies, mediaCopies, sidebarCopy].map((store) => clear(store)));
  });
}
