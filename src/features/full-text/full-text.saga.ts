import { Injectable } from '@nestjs/common';
import type { ICommand } from '@nestjs/cqrs';
import { causedBy, type Recorded } from '../../platform/event-log/event.js';
import { entryId } from '../feeds/feed/feed.contract.js';
import type { EntryDiscovered, FeedErased } from '../feeds/feed/feed.events.js';
import { valuesOf } from '../../platform/primitives/ranges.js';
import { LogSaga } from '../../platform/sagas/log-saga.js';
import { type FlagEvent, isSourceStart, type SourceStart } from '../reading/reader/reader.events.js';
import { TASK_PROGRESS, type TaskEvent } from '../scraping/tasks/task.events.js';
import { entryOfTask } from './full-text.contract.js';
import { EraseFeedTasks, ReportEntry, ScrapeFirstEntries, ScrapeNewEntries, ScrapeSavedPage } from './saga.commands.js';
import { type EntriesPruned, type FeedCompacted, isRemoval, removedBy } from '../feeds/feed/pruning.events.js';

type Handled =
  | EntryDiscovered
  | SourceStart
  | Extract<FlagEvent, { type: 'EntriesBookmarked' }>
  | EntriesPruned
  | FeedCompacted
  | FeedErased;

/** Starts the scrapes that entries need for their full text, and erases them with their entries. */
@Injectable()
export class FullTextSaga extends LogSaga<Handled> {
  readonly name = 'full-text';
  readonly types = [
    'EntryDiscovered',
    'SourceAdded',
    'SourceStarted',
    'EntriesBookmarked',
    'EntriesPruned',
    'FeedCompacted',
    'FeedErased',
  ] as const;
  /** This saga receives every new entry, and few of them need a scrape. */
  override readonly delaysBatches = true;

  /** The events are of one stream: a feed's, a reader's, or that of the erasures. */
  protected commandsFor(events: Recorded<Handled>[]): ICommand[] {
    const discoveries = events.filter((event) => event.type === 'EntryDiscovered');
    const scrapes = discoveries[0] ? [new ScrapeNewEntries(discoveries[0].data.feed, discoveries)] : [];
    const others = events.flatMap((event): ICommand[] => {
      const cause = causedBy(event);
      if (event.type === 'FeedErased') return [new EraseFeedTasks(cause, event.data.feed)];
      if (isRemoval(event)) return [new EraseFeedTasks(cause, event.data.feed, removedBy(event))];
      if (isSourceStart(event) && event.data.processing) return [new ScrapeFirstEntries(event, event.data.processing)];
      // An imported entry has its text already.
      if (event.type !== 'EntriesBookmarked' || !event.data.saved || event.data.by) return [];
      return Object.entries(event.data.entries).flatMap(([feed, seqs]) =>
        Array.from(valuesOf(seqs), (seq) => new ScrapeSavedPage(cause, entryId(Number(feed), seq), event.data.user)),
      );
    });
    return [...scrapes, ...others];
  }
}

/** Reports the progress of an entry's task to its feed. */
@Injectable()
export class EntryResultsSaga extends LogSaga<TaskEvent> {
  readonly name = 'entry-results';
  readonly types = TASK_PROGRESS;
  /** Steps that end close together then change their entry once. */
  override readonly delaysBatches = true;

  protected commandsFor(events: Recorded<TaskEvent>[]): ICommand[] {
    const last = events.at(-1);
    const entry = last && entryOfTask(last.data.task);
    return last && entry !== undefined ? [new ReportEntry(causedBy(last), entry)] : [];
  }
}
