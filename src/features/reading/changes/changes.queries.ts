import { isDeepStrictEqual } from 'node:util';
import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { NO_STREAM } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { assertReadable, type Recorded } from '../../../platform/event-log/event.js';
import { LogTail, TailBehind } from '../../../platform/event-log/log-tail.js';
import { entryId } from '../../feeds/feed/feed.contract.js';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import { type Changes, type ChangesQuery, syncedSource } from './changes.contract.js';
import { type Change, changesIn, FIRST_KEY, type SyncedFeed } from './changes-in.js';
import { type Cursor, Cursors, type CursorAnchor, anchorsOf } from './cursors.js';
import { type Entry, entryOf } from '../entries/entry-view.js';
import { isSourceStart, type ReaderEvent, readerStream } from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';
import { loadEntries } from '../entries/load-entries.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { labelsOf } from '../reader/marks.js';
import { flagsOf } from '../reader/subscription.js';
import { GetFeedEdits } from '../../feeds/entries/entry.queries.js';
import { GetIconPaths } from '../../feeds/icons/icon.queries.js';
import { sourceOf } from '../subscriptions/source-view.js';
import { GetPrunes } from '../../feeds/pruning/pruning.queries.js';
import { FindPossibleCopies } from '../duplicates/duplicate.queries.js';

/** Each page of a `LogSpan` reads the user's events in that span again, so these limit what a page costs. */
const MAX_SPAN_EVENTS = 1000;
const MAX_SPAN_BYTES = 1024 * 1024;

/** In place of a cursor, for a client that wants only what changes from here on. */
const NOW = 'now';

export type ChangesPage = Omit<Changes, 'entries'> & { entries: Entry[] };

export class ListChanges extends Query<ChangesPage> {
  constructor(
    readonly user: string,
    readonly query: ChangesQuery,
  ) {
    super();
  }
}

@QueryHandler(ListChanges)
export class ListChangesHandler implements IQueryHandler<ListChanges> {
  constructor(
    private readonly cursors: Cursors,
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly categories: CategoriesModel,
    private readonly readers: Readers,
    private readonly store: EventStore,
    private readonly tail: LogTail,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, query: { cursor: token, limit, content } }: ListChanges): Promise<ChangesPage> {
    const cursor = token && token !== NOW ? this.cursors.decode(token) : await this.start(user, token === NOW);
    if (token && !cursor.more && isDeepStrictEqual(cursor.anchors, (await this.latestState(user)).anchors))
      return { ...changesPage([], [], new Map(), new Map()), cursor: token, more: false };

    const { since, paging } = token === NOW ? cursor : await this.cursors.verify(user, cursor);
    const maxEvents = paging ? paging.until.revision - since.revision : limit;
    const events = await this.ownEvents(
      user,
      since.revision,
      Math.min(maxEvents, MAX_SPAN_EVENTS),
      paging?.until.revision,
    );
    const shown = await this.subscribedFeeds.shownUpTo(user);
    const until = paging?.until ?? {
      position: Math.max(shown.position, since.position),
      revision: events.at(-1)?.revision ?? since.revision,
    };

    const names = new Map((await this.categories.allOf(user)).map(({ category, name }) => [category, name]));
    const reordered = events.flatMap((event) =>
      event.type === 'SourceRemoved' || (isSourceStart(event) && event.data.resumes) ? event.data.feed : [],
    );
    const copies = await this.queries.execute(new FindPossibleCopies(user, reordered));
    const span = { since: since.position, until: until.position, events, copies };
    const changes: Change[] = [];
    for (const change of changesIn(span, await this.syncedFeeds(user), [...names.keys()], paging?.after ?? FIRST_KEY))
      if (changes.push(change) > limit) break;
    const entryChanges = changes.slice(0, limit).filter((change) => change.kind === 'entry');
    const { loaded, taken } = await loadEntries(this.queries, user, entryChanges);
    const firstUnloaded = entryChanges[taken];
    const sent = changes.slice(0, firstUnloaded ? changes.indexOf(firstUnloaded) : limit);

    // The page may show what happened after `until`, so its anchors are taken last.
    const { anchors, revision, position } = await this.latestState(user);
    const after = sent.length < changes.length ? sent.at(-1)?.key : undefined;
    // Held entries are not `more` yet. Their release is an event of the user's, which changes the anchors.
    const shownLater = Math.min(position, shown.lags ? shown.position : Infinity) > until.position;
    const more = after !== undefined || revision > until.revision || shownLater;
    const next = after ? { since, paging: { until, after } } : { since: until };
    const entries = loaded.map(([, entry]) => entryOf(entry, content));
    const icons = await this.queries.execute(
      new GetIconPaths(sent.flatMap((change) => (change.kind === 'source' ? change.subscribed.feed : []))),
    );
    return {
      ...changesPage(sent, entries, names, icons),
      cursor: this.cursors.encode({ ...next, more, anchors }),
      more,
    };
  }

  /** A client that has nothing needs none of the user's events: it is sent the present state. */
  private async start(user: string, fromNow: boolean): Promise<Cursor> {
    const revision = await this.readers.read(user, ({ latest }) => latest?.revision ?? NO_STREAM);
    await this.tail.catchUp();
    const position = fromNow ? (await this.subscribedFeeds.shownUpTo(user)).position : 0;
    return { since: { position, revision }, more: true, anchors: [] };
  }

  /** The user's events after a revision, once this node's read models show them. */
  private async ownEvents(
    user: string,
    after: number,
    maxEvents: number,
    last = Infinity,
  ): Promise<Recorded<ReaderEvent>[]> {
    const events: Recorded<ReaderEvent>[] = [];
    if (maxEvents <= 0) return events;
    let bytes = 0;
    for await (const event of this.store.read<ReaderEvent>(readerStream(user), after + 1)) {
      if (event.revision > last) break;
      assertReadable(event);
      if (events.push(event) >= maxEvents || (bytes += event.size) >= MAX_SPAN_BYTES) break;
    }
    if (!(await this.tail.reached(events.at(-1)?.position ?? 0))) throw new TailBehind();
    return events;
  }

  private async syncedFeeds(user: string): Promise<SyncedFeed[]> {
    const subscribedFeeds = await this.subscribedFeeds.of(user, { withUnsubscribed: true });
    const feeds = subscribedFeeds.map(({ feed }) => feed._id);
    const [allEdits, allPrunes] = await Promise.all([
      this.queries.execute(new GetFeedEdits(feeds)),
      this.queries.execute(new GetPrunes(feeds)),
    ]);
    return subscribedFeeds.map(({ subscription, feed, timeline }, index) => {
      const edits = allEdits[index];
      const latest = edits?.latest && edits.latest.position > feed.latest.position ? edits.latest : feed.latest;
      return { subscription, feed, timeline, edits, prunes: allPrunes[index]?.prunes ?? [], latest };
    });
  }

  /** How far the user's stream and their feeds have got. */
  private async latestState(user: string): Promise<{ anchors: CursorAnchor[]; revision: number; position: number }> {
    const own = await this.readers.read(user, ({ latest }) => latest);
    const syncedFeeds = await this.syncedFeeds(user);
    const position = syncedFeeds.reduce((last, { latest }) => Math.max(last, latest.position), 0);
    return { anchors: anchorsOf(own, syncedFeeds), revision: own?.revision ?? NO_STREAM, position };
  }
}

function changesPage(
  changes: Change[],
  entries: Entry[],
  names: Map<number, string>,
  icons: Map<number, string>,
): Omit<ChangesPage, 'cursor' | 'more'> {
  const removed: Changes['removed'] = { categories: [], sources: [], entries: [] };
  const page: Pick<Changes, 'categories' | 'sources' | 'flags'> = { categories: [], sources: [], flags: [] };
  for (const change of changes) {
    if (change.kind === 'removedSource') removed.sources.push(change.source);
    else if (change.kind === 'removedEntry') removed.entries.push(String(change.entry));
    else if (change.kind === 'source')
      page.sources.push(
        syncedSource.parse(sourceOf(change.subscribed, undefined, icons.get(change.subscribed.feed._id))),
      );
    else if (change.kind === 'category') {
      const [id, name] = [change.category, names.get(change.category)];
      if (name === undefined) removed.categories.push(id);
      else page.categories.push({ id, name });
    } else if (change.kind === 'flags') {
      const { subscription } = change.subscribed;
      const id = String(entryId(subscription.feed, change.seq));
      const labels = labelsOf(subscription, change.seq);
      page.flags.push({ id, source: subscription.source, ...flagsOf(subscription, change.seq), labels });
    }
  }
  return { removed, ...page, entries };
}
