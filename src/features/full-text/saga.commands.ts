import { Command, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { type Cause, causedBy, type Recorded } from '../../platform/event-log/event.js';
import { entryId } from '../feeds/feed/feed.contract.js';
import type { EntryDiscovered } from '../feeds/feed/feed.events.js';
import { GetTimelines } from '../feeds/timeline/timeline.queries.js';
import type { SourceStart } from '../reading/reader/reader.events.js';
import { PreferencesModel } from './preference.projection.js';
import { isWithinFetchLimit, stagesAt, startingEntries } from './preference.js';
import { EntryTasksModel } from './entry-task.projection.js';
import { EntryTasks } from './entry-tasks.js';
import type { Ranges } from '../../platform/primitives/ranges.js';

/** Starts a task for each of one feed's new entries that somebody asked for. */
export class ScrapeNewEntries extends Command<void> {
  constructor(
    readonly feed: number,
    readonly events: Recorded<EntryDiscovered>[],
  ) {
    super();
  }
}

@CommandHandler(ScrapeNewEntries)
export class ScrapeNewEntriesHandler implements ICommandHandler<ScrapeNewEntries> {
  constructor(
    private readonly preferences: PreferencesModel,
    private readonly queries: QueryBus,
    private readonly tasks: EntryTasks,
  ) {}

  async execute({ feed, events }: ScrapeNewEntries): Promise<void> {
    const preferences = [...(await this.preferences.group(feed)).values()];
    if (preferences.length === 0) return;
    const [timeline] = await this.queries.execute(new GetTimelines([feed]));
    const started = events.toReversed().flatMap((event) => {
      const [stages, { seq }] = [stagesAt(preferences, event.position), event.data];
      if (!stages || !timeline || !isWithinFetchLimit(timeline, seq)) return [];
      const users = preferences.filter((each) => stagesAt([each], event.position)).map(({ user }) => user);
      return [this.tasks.start(causedBy(event), entryId(feed, seq), stages, users)];
    });
    await Promise.all(started);
  }
}

/** Starts a task for the entries that a new source begins with. */
export class ScrapeFirstEntries extends Command<void> {
  constructor(
    readonly event: Recorded<SourceStart>,
    readonly stages: string[],
  ) {
    super();
  }
}

@CommandHandler(ScrapeFirstEntries)
export class ScrapeFirstEntriesHandler implements ICommandHandler<ScrapeFirstEntries> {
  constructor(
    private readonly queries: QueryBus,
    private readonly tasks: EntryTasks,
  ) {}

  async execute({ event, stages }: ScrapeFirstEntries): Promise<void> {
    const { user, feed, hidden } = event.data;
    const [timeline] = await this.queries.execute(new GetTimelines([feed]));
    const seqs = timeline ? startingEntries(timeline, event.position, hidden) : [];
    await Promise.all(
      seqs.toReversed().map((seq) => this.tasks.start(causedBy(event), entryId(feed, seq), stages, [user])),
    );
  }
}

/** The request that saved the page has done this, unless it was cut short. */
export class ScrapeSavedPage extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly entry: number,
    readonly user: string,
  ) {
    super();
  }
}

@CommandHandler(ScrapeSavedPage)
export class ScrapeSavedPageHandler implements ICommandHandler<ScrapeSavedPage> {
  constructor(private readonly tasks: EntryTasks) {}

  execute({ cause, entry, user }: ScrapeSavedPage): Promise<void> {
    return this.tasks.start(cause, entry, [], [user]);
  }
}

export class ReportEntry extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly entry: number,
  ) {
    super();
  }
}

@CommandHandler(ReportEntry)
export class ReportEntryHandler implements ICommandHandler<ReportEntry> {
  constructor(private readonly tasks: EntryTasks) {}

  execute({ cause, entry }: ReportEntry): Promise<void> {
    return this.tasks.report(cause, entry);
  }
}

/** Erases the tasks of some of a feed's entries, by default of all. */
export class EraseFeedTasks extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly entries?: Ranges,
  ) {
    super();
  }
}

@CommandHandler(EraseFeedTasks)
export class EraseFeedTasksHandler implements ICommandHandler<EraseFeedTasks> {
  constructor(
    private readonly model: EntryTasksModel,
    private readonly tasks: EntryTasks,
  ) {}

  async execute({ cause, feed, entries }: EraseFeedTasks): Promise<void> {
    await this.tasks.erase(cause, await this.model.inFeed(feed, entries));
  }
}
