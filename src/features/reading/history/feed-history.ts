import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { assertReadable, type Recorded } from '../../../platform/event-log/event.js';
import { type EntryBody, entryId, splitEntryId } from '../../feeds/feed/feed.contract.js';
import { type FeedEvent, feedStream } from '../../feeds/feed/feed.events.js';
import type { Page } from '../../../platform/http/fields.js';
import type { HistoryItem } from '../../../platform/history/history.js';
import { includes, type Ranges, subtract } from '../../../platform/primitives/ranges.js';
import { WorkerPool } from '../../../platform/workers/worker-pool.js';
import type { SourcePeriod } from './reader-history.js';
import { publicFeedData, publicPruneData, publicVersionData, type Version } from './public-data.js';
import type { diffTexts } from '../../../platform/history/text-diff.js';
import { GetEntryBodies } from '../../feeds/entries/entry.queries.js';
import type { EntriesPruned } from '../../feeds/feed/pruning.events.js';
import { entryEventAt, GetPrunes } from '../../feeds/pruning/pruning.queries.js';

const DIFF_TEXTS = {
  file: new URL('../../../platform/history/text-diff.js', import.meta.url),
  name: 'diffTexts',
  seconds: 20,
};
const DIFFED = ['title', 'content'] as const;

/** Reads the history of a feed and its entries from the log, as far as one subscriber may see it. */
@Injectable()
export class FeedHistory {
  constructor(
    private readonly store: EventStore,
    private readonly queries: QueryBus,
    private readonly workers: WorkerPool,
  ) {}

  async *during({ start, removed }: SourcePeriod, from: number): AsyncGenerator<Recorded> {
    if (!start) return;
    const { feed, hidden } = start;
    const [retention] = await this.queries.execute(new GetPrunes([feed]));
    const { pruned = [], prunes = [], firstRevision = 0 } = retention ?? {};
    const stream = feedStream(feed);
    for (const { entries, discoveredBefore, ...stamp } of prunes) {
      if (stamp.revision < from || stamp.revision >= firstRevision) continue;
      if (removed && stamp.at > removed.at) return;
      const event = { ...stamp, stream, actor: null, position: 0, size: 0 };
      yield* visiblePrune({ ...event, type: 'EntriesPruned', data: { feed, entries, discoveredBefore } }, hidden);
    }
    for await (const event of this.store.read<FeedEvent>(stream, Math.max(from, firstRevision))) {
      if (removed && event.position > removed.position) return;
      assertReadable(event);
      if (event.type === 'EntryDiscovered' || event.type === 'EntryRevised') {
        const { seq } = event.data;
        if (!includes(hidden, seq) && !includes(pruned, seq)) yield await this.publicVersion(event);
      } else if (event.type === 'EntriesPruned') {
        yield* visiblePrune(event, hidden);
      } else {
        const data = publicFeedData(event);
        if (data) yield { ...event, data };
      }
    }
  }

  /** An entry begins with the text that it had at the fetch `since`: what the publisher took back before is not shown. */
  async *versions({ _id, versions }: EntryBody, since: number, from: number): AsyncGenerator<Recorded> {
    const read = (revision: number): Promise<Recorded<Version>> =>
      entryEventAt(this.store, splitEntryId(_id), revision);
    const [discovery = 0, ...edits] = versions;
    if (discovery >= from) {
      const first = await read(edits.findLast((revision) => revision < since) ?? discovery);
      yield { ...(await read(discovery)), data: publicVersionData(first), size: first.size };
    }
    for (const revision of edits)
      if (revision >= Math.max(since, from)) yield await this.publicVersion(await read(revision));
  }

  /** Gives each revision on a page a `diff` of its title and content, in place of their previous values. */
  async withDiffs(user: string, page: Page<HistoryItem>): Promise<Page<HistoryItem>> {
    const wanted = page.items.flatMap(({ type, data }) => {
      if (type !== 'EntryRevised') return [];
      const { title, content, ...previous } = data.previous as Record<string, string | null | undefined>;
      const [before, diff] = [{ title, content }, {} as Record<string, unknown>];
      Object.assign(data, { previous, diff });
      return DIFFED.filter((field) => before[field] !== undefined).map((field) => {
        const pair: [string, string] = [before[field] ?? '', (data[field] as string | null) ?? ''];
        return { diff, field, pair };
      });
    });
    if (wanted.length === 0) return page;
    const diffs = await this.workers.run<typeof diffTexts>(
      { ...DIFF_TEXTS, owner: user },
      wanted.map(({ pair }) => pair),
    );
    for (const [index, { diff, field }] of wanted.entries()) diff[field] = diffs[index];
    return page;
  }

  private async publicVersion(event: Recorded<Version>): Promise<Recorded> {
    if (event.type === 'EntryDiscovered') return { ...event, data: publicVersionData(event) };
    const [body] = await this.queries.execute(new GetEntryBodies([entryId(event.data.feed, event.data.seq)]));
    const earlier = body?.versions.findLast((revision) => revision < event.revision);
    const before = await entryEventAt<Version>(this.store, event.data, earlier ?? event.revision);
    return { ...event, data: publicVersionData(event, before), size: 2 * event.size + before.size };
  }
}

/** Nothing if the user had none of the entries. */
function visiblePrune(event: Recorded<EntriesPruned>, hidden: Ranges): Recorded[] {
  const entries = subtract(event.data.entries, hidden);
  return entries.length > 0 ? [{ ...event, data: publicPruneData({ ...event.data, entries }) }] : [];
}
