import { Injectable } from '@nestjs/common';
import { type ICommand, Saga } from '@nestjs/cqrs';
import { mergeMap, type Observable, takeLast, toArray } from 'rxjs';
import { causedBy, type Recorded } from '../../platform/event-log/event.js';
import { entryId } from '../feeds/feed/feed.contract.js';
import type { EntryDiscovered, FeedErased } from '../feeds/feed/feed.events.js';
import { valuesOf } from '../../platform/primitives/ranges.js';
import { LogSaga } from '../../platform/sagas/log-saga.js';
import type { FlagEvent, SourceAdded } from '../reading/reader/reader.events.js';
import { TASK_PROGRESS, type TaskEvent } from '../scraping/tasks/task.events.js';
import { entryOf } from './entry-task.projection.js';
import { EraseFeedTasks, ReportEntry, ScrapeFirstEntries, ScrapeNewEntries, ScrapeSavedPage } from './saga.commands.js';

type Handled = EntryDiscovered | SourceAdded | Extract<FlagEvent, { type: 'EntriesBookmarked' }> | FeedErased;

/** From the reader to the scraper. */
@Injectable()
export class FullTextSaga extends LogSaga<Handled> {
  readonly name = 'full-text';
  readonly types = ['EntryDiscovered', 'SourceAdded', 'EntriesBookmarked', 'FeedErased'] as const;
  /** It hears of every entry, and mostly has nothing to do. */
  override readonly gathers = true;

  @Saga()
  readonly react = (events: Observable<Recorded<Handled>>): Observable<ICommand> =>
    events.pipe(toArray(), mergeMap(commandsFor));
}

/** The events are of one stream: a feed's, a reader's, or that of the erasures. */
function commandsFor(events: Recorded<Handled>[]): ICommand[] {
  const discoveries = events.filter((event) => event.type === 'EntryDiscovered');
  if (discoveries[0]) return [new ScrapeNewEntries(discoveries[0].data.feed, discoveries)];
  return events.flatMap((event): ICommand[] => {
    const cause = causedBy(event);
    if (event.type === 'FeedErased') return [new EraseFeedTasks(cause, event.data.feed)];
    if (event.type === 'SourceAdded' && event.data.processing)
      return [new ScrapeFirstEntries(event, event.data.processing)];
    if (event.type !== 'EntriesBookmarked' || !event.data.saved) return [];
    return Object.entries(event.data.entries).flatMap(([feed, seqs]) =>
      Array.from(valuesOf(seqs), (seq) => new ScrapeSavedPage(cause, entryId(Number(feed), seq))),
    );
  });
}

/** From the scraper back to the feed. */
@Injectable()
export class EntryResultsSaga extends LogSaga<TaskEvent> {
  readonly name = 'entry-results';
  readonly types = TASK_PROGRESS;
  /** Steps that end close together then change their entry once. */
  override readonly gathers = true;

  @Saga()
  readonly react = (events: Observable<Recorded<TaskEvent>>): Observable<ICommand> =>
    events.pipe(
      takeLast(1),
      mergeMap((event) => {
        const entry = entryOf(event.data.task);
        return entry === undefined ? [] : [new ReportEntry(causedBy(event), entry)];
      }),
    );
}
