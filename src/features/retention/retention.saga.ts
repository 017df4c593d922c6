import { Injectable } from '@nestjs/common';
import type { ICommand } from '@nestjs/cqrs';
import { causedBy, type Recorded } from '../../platform/event-log/event.js';
import { LogSaga } from '../../platform/sagas/log-saga.js';
import type { EntrySpared, FeedErased } from '../feeds/feed/feed.events.js';
import type { EntriesPruned, FeedCompacted } from '../feeds/feed/pruning.events.js';
import { CompactFeed, EraseSparedEntries } from '../feeds/pruning/compaction.commands.js';

type Handled = EntriesPruned | FeedCompacted | EntrySpared | FeedErased;

/** Takes out of the log what is pruned, and the spared entries of erased feeds. */
@Injectable()
export class RetentionSaga extends LogSaga<Handled> {
  readonly name = 'retention';
  readonly types = ['EntriesPruned', 'FeedCompacted', 'EntrySpared', 'FeedErased'] as const;

  protected override partitionOf({ data }: Recorded): string {
    return String((data as Handled['data']).feed);
  }

  protected commandsFor(events: Recorded<Handled>[]): ICommand[] {
    const last = events.at(-1) as Recorded<Handled>;
    const [cause, { feed }] = [causedBy(last), last.data];
    // After a compaction only its truncation may be left to do, for which no entry needs to count as old.
    const times = events.flatMap(({ type, data }) => {
      if (type === 'EntriesPruned') return Date.parse(data.discoveredBefore);
      return type === 'FeedCompacted' ? 0 : [];
    });
    const compactions = times.length > 0 ? [new CompactFeed(cause, feed, Math.max(...times))] : [];
    return [...compactions, new EraseSparedEntries(cause, feed)];
  }
}
