import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { intersect, valuesOf } from '../../../platform/primitives/ranges.js';
import { GetTimelines } from '../../feeds/timeline/timeline.queries.js';
import { loadEntries } from '../entries/load-entries.js';
import type { EntrySet } from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';
import type { KeyedEntry } from './importing.contract.js';

const ENTRIES_AT_ONCE = 1000;

/**
 * The user's entries of one source, of none if `source` is null, or `among` some. Unlike a list, it has the entries that
 * the user's rules have yet to pass. `pending` says that the source still waits for its first fetch.
 */
export class ListEntryKeys extends Query<{ entries: KeyedEntry[]; pending: boolean }> {
  constructor(
    readonly user: string,
    readonly scope: { source: string | null } | { among: EntrySet },
  ) {
    super();
  }
}

@QueryHandler(ListEntryKeys)
export class ListEntryKeysHandler implements IQueryHandler<ListEntryKeys> {
  constructor(
    private readonly readers: Readers,
    private readonly queries: QueryBus,
    private readonly tail: LogTail,
  ) {}

  async execute({ user, scope }: ListEntryKeys): Promise<{ entries: KeyedEntry[]; pending: boolean }> {
    // Another process may have just polled the feed.
    await this.tail.catchUp();
    const subscriptions = await this.readers.read(user, (reader) =>
      [...reader.subscriptions.values()].filter(({ feed, source }) =>
        'among' in scope ? feed in scope.among : source === scope.source,
      ),
    );
    const timelines = await this.queries.execute(new GetTimelines(subscriptions.map(({ feed }) => feed)));
    const wanted = subscriptions.flatMap((subscription, index) => {
      const stored = intersect(subscription.visible, timelines[index]?.entries ?? []);
      const seqs = 'among' in scope ? intersect(stored, scope.among[subscription.feed] ?? []) : stored;
      return Array.from(valuesOf(seqs), (seq) => ({ subscribed: { subscription }, seq }));
    });
    const entries: KeyedEntry[] = [];
    for (let at = 0; at < wanted.length;) {
      const { loaded, taken } = await loadEntries(this.queries, user, wanted.slice(at, at + ENTRIES_AT_ONCE));
      at += taken;
      for (const [{ subscribed }, { body, source, flags }] of loaded) {
        const { _id: id, url, title, publishedAt, details } = body;
        const key = { guid: details?.guid ?? null, url, title, date: publishedAt ? Date.parse(publishedAt) : null };
        entries.push({
          id,
          source,
          ...key,
          isRead: flags.is_read,
          isImported: subscribed.subscription.imported ?? false,
        });
      }
    }
    return { entries, pending: subscriptions.some(({ pendingUrl, stopped }) => pendingUrl && !stopped) };
  }
}
