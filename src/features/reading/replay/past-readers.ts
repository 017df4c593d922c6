import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { type ReaderEvent, readerStream } from '../reader/reader.events.js';
import { forEachSpan, isMarkRow, type Row } from './index-rows.js';
import { ReaderIndexModel } from './reader-index.projection.js';
import { type PastReader, ReaderReplay } from './reader-replay.js';

/** In ranges and subscriptions: about 30 MB. */
const CACHE_SIZE = 400_000;
/** Long enough to page through a list, and short enough that an erased account is soon out of memory too. */
const CACHE_MS = 60_000;
const READS_AT_ONCE = 8;

/** Gives a user's categories, sources, flags and labels as they were at a time. */
@Injectable()
export class PastReaders {
  /** By user and revision, so all times between two of a user's events share one. */
  private readonly cache = new LRUCache<string, PastReader, { user: string; revision: number }>({
    maxSize: CACHE_SIZE,
    sizeCalculation: sizeOf,
    ttl: CACHE_MS,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => this.replay(context.user, context.revision),
  });

  constructor(
    private readonly index: ReaderIndexModel,
    private readonly store: EventStore,
  ) {}

  async at(user: string, at: Date): Promise<PastReader> {
    const revision = await this.index.revisionAt(user, at.getTime());
    if (revision === undefined) return new ReaderReplay().result(user);
    return this.cache.forceFetch(`${user}:${revision}`, { context: { user, revision } });
  }

  private async replay(user: string, revision: number): Promise<PastReader> {
    const replay = new ReaderReplay();
    for await (const rows of this.index.rows(user, { to: revision })) {
      const large = await this.largeEvents(user, rows);
      for (const row of rows) {
        if (isMarkRow(row)) forEachSpan(row, (feed, from, to) => replay.flip(row[2], feed, from, to));
        else replay.apply(large.get(row[0]) ?? ({ type: row[2], data: row[3] } as ReaderEvent), row[1], row[4]);
      }
    }
    return replay.result(user);
  }

  /** By revision, the events whose rows lack their data. */
  private async largeEvents(user: string, rows: Row[]): Promise<Map<number, ReaderEvent>> {
    const lacking = rows.filter((row) => row[3] === null);
    if (lacking.length === 0) return new Map();
    const events = await pLimit(READS_AT_ONCE).map(lacking, (row) =>
      this.store.at<ReaderEvent>(readerStream(user), row[0]),
    );
    return new Map(events.map((event) => [event.revision, event]));
  }
}

function sizeOf({ subscriptions }: PastReader): number {
  let size = 1;
  for (const { sets } of subscriptions.values()) for (const ranges of Object.values(sets)) size += 4 + ranges.length;
  return size;
}
