import { z } from 'zod';
import { patiently } from '../archive/patiently.js';
import { FetchError } from '../../../platform/outbound/requests/fetch-error.js';
import { labelIn, READING_LIST, SAVED_FEED, stateId } from '../../greader/greader.contract.js';
import {
  addressOf,
  type Archive,
  type ArchivedEntry,
  checkSize,
  counted,
  MAX_ENTRIES,
  sizeOf,
} from '../archive/archive.js';
import { listIds, type ReadPage } from './list-ids.js';
import type { ReaderClient } from './reader-client.js';
import {
  entryOf,
  feedOf,
  foldersOf,
  type Item,
  itemsShape,
  readSubscriptions,
  subscriptionsShape,
} from '../archive/reader-json.js';
import { withoutServerQuirks } from './server-quirks.js';
import { optionalList, optionalText } from '../archive/shapes.js';

const ITEMS_AT_ONCE = 250;

const tagsShape = z.object({ tags: optionalList(z.object({ id: z.string(), type: optionalText })) });
const idsShape = z.object({
  itemRefs: z.array(z.object({ id: z.union([z.string(), z.int().transform(String)]) })).nullish(),
  continuation: optionalText,
});

interface Downloading {
  signal: AbortSignal;
  showProgress(done: number, total: number): void;
  /** Throws if the process has no memory to spare for so many more characters. */
  hold(characters: number): void;
}

/** Downloads all that an account holds on a Google Reader API server, and changes nothing there. */
export class ServerDownload {
  private readonly ids = new Set<string>();
  private unlisted = 0;
  private downloaded = 0;
  private characters = 0;

  constructor(
    private readonly client: ReaderClient,
    private readonly downloading: Downloading,
  ) {}

  async run(): Promise<Archive> {
    const listed = (await this.call('subscription/list', subscriptionsShape)).subscriptions;
    const subscriptions = listed.filter(({ id }) => id !== SAVED_FEED.id);
    const { tags } = await this.call('tag/list', tagsShape);
    const archive = readSubscriptions(subscriptions);
    archive.categories = tags.flatMap(({ id, type }) => (type === 'folder' ? (labelIn(id) ?? []) : []));
    const origins = new Map(
      subscriptions.map((each) => [each.id, { feed: addressOf(feedOf(each).url), folders: foldersOf(each) }]),
    );
    const folders = new Set([...archive.categories, ...subscriptions.flatMap(foldersOf)]);
    const labels = tags.filter(({ id, type }) => labelIn(id) && (type === 'tag' || !folders.has(labelIn(id) ?? '')));

    const unseenFeeds = new Set(origins.keys());
    const read = (item: Item): ArchivedEntry => {
      const stream = item.origin?.streamId ?? '';
      unseenFeeds.delete(stream);
      const { feed = null, folders: own = [] } = origins.get(stream) ?? {};
      return entryOf(withoutServerQuirks(item, this.client.base), feed, own);
    };
    const take = (items: Item[]): void => void archive.entries.push(...this.withinLimit(items.map(read)));
    // The marked ones come first, so that they are not what the limit leaves out.
    for (const s of [stateId('starred'), ...labels.map(({ id }) => id)]) await this.list({ s });
    await this.list({ s: READING_LIST, xt: stateId('read') });
    await this.list({ s: READING_LIST });
    await this.download(take);
    // A server may keep hidden or muted feeds out of the reading list.
    for (const s of [...unseenFeeds]) await this.list({ s });
    await this.download(take);

    const lost = this.ids.size - archive.entries.length;
    if (lost > 0) {
      const reason = `${counted(lost, 'entry', 'entries')} that the server lists: it did not send them, or they are too large.`;
      archive.skipped.push({ url: '', reason });
    }
    if (this.unlisted > 0) {
      const reason = `Up to ${counted(this.unlisted, 'entry', 'entries')} that the server skips between the pages of its lists.`;
      archive.skipped.push({ url: '', reason });
    }
    if (this.ids.size < MAX_ENTRIES) return lost + this.unlisted > 0 ? archive : withPurgedEntriesRead(archive);
    archive.skipped.push({ url: '', reason: `The entries after the first ${MAX_ENTRIES.toLocaleString('en')}.` });
    return archive;
  }

  private async list(stream: Record<string, string>): Promise<void> {
    const readPage: ReadPage = async (size, c) => {
      const query = { ...stream, n: String(size), ...(c && { c }) };
      const { itemRefs, continuation } = await this.call('stream/items/ids', idsShape, { query });
      return { ids: itemRefs?.map(({ id }) => id) ?? [], continuation };
    };
    if (this.ids.size >= MAX_ENTRIES) return;
    const { ids, missing } = await listIds(readPage, MAX_ENTRIES);
    for (const id of ids) if (this.ids.size < MAX_ENTRIES) this.ids.add(id);
    this.unlisted += missing;
  }

  private async download(take: (items: Item[]) => void): Promise<void> {
    const ids = [...this.ids];
    while (this.downloaded < ids.length) {
      const some = ids.slice(this.downloaded, this.downloaded + ITEMS_AT_ONCE);
      await this.items(some, take);
      this.downloading.showProgress((this.downloaded += some.length), ids.length);
    }
  }

  private async items(ids: string[], take: (items: Item[]) => void): Promise<void> {
    try {
      const { items } = await this.call('stream/items/contents', itemsShape, { form: ids.map((id) => ['i', id]) });
      take(items.slice(0, ids.length));
    } catch (error) {
      if (!(error instanceof FetchError && error.code === 'too_large')) throw error;
      const half = Math.floor(ids.length / 2);
      if (half > 0) for (const part of [ids.slice(0, half), ids.slice(half)]) await this.items(part, take);
    }
  }

  private withinLimit(entries: ArchivedEntry[]): ArchivedEntry[] {
    const characters = sizeOf(entries);
    checkSize((this.characters += characters));
    this.downloading.signal.throwIfAborted();
    this.downloading.hold(characters);
    return entries;
  }

  private call<Shape extends z.ZodType>(
    route: string,
    shape: Shape,
    request?: Omit<Parameters<ReaderClient['call']>[2], 'signal'>,
  ): Promise<z.output<Shape>> {
    const { signal } = this.downloading;
    return patiently(() => this.client.call(route, shape, { ...request, signal }), signal);
  }
}

/** Servers delete old entries once they are read. So one that is older than a feed's latest, and is not listed, was read. */
function withPurgedEntriesRead(archive: Archive): Archive {
  const latest = new Map<string | null, number>();
  for (const { feed, date } of archive.entries)
    if (date !== null && date < Date.now()) latest.set(feed, Math.max(date, latest.get(feed) ?? -Infinity));
  return { ...archive, feeds: archive.feeds.map((feed) => ({ ...feed, readBefore: latest.get(addressOf(feed.url)) })) };
}
