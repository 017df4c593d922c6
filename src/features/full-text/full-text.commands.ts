import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import type { Caller } from '../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { Unprocessable } from '../../platform/primitives/problems.js';
import { GetEntry } from '../reading/entries/entry.queries.js';
import { BookmarkPage } from '../reading/entries/saved-page.commands.js';
import { CheckQuota } from '../scraping/requests/entry-task.commands.js';
import { STAGE_NAMES } from '../scraping/tasks/task.contract.js';
import { EntryTasks } from './entry-tasks.js';
import type { ProcessBody, SaveBody } from './full-text.contract.js';

const PAGES: RateLimit = { what: 'entries processed on demand or pages saved', perMinute: 300 };

/** Starts or resumes the scraping of one entry that the caller can see. */
export class ProcessEntry extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly entry: number,
    readonly body: ProcessBody,
  ) {
    super();
  }
}

@CommandHandler(ProcessEntry)
export class ProcessEntryHandler implements ICommandHandler<ProcessEntry> {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly tasks: EntryTasks,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, entry, body }: ProcessEntry): Promise<void> {
    const shown = await this.queries.execute(new GetEntry(caller.actor, entry));
    if (shown.body.url === null) throw new Unprocessable('The entry has no link, so no page to scrape.');
    await this.limits.take(PAGES, caller.actor);
    await this.commands.execute(new CheckQuota(caller.actor));
    await this.tasks.demand(caller, entry, body.stages ?? STAGE_NAMES);
  }
}

/** Gives the entry's id. Saving an address again gives the same entry, and redoes what failed. */
export class SavePage extends Command<number> {
  constructor(
    readonly caller: Caller,
    readonly body: SaveBody,
  ) {
    super();
  }
}

@CommandHandler(SavePage)
export class SavePageHandler implements ICommandHandler<SavePage> {
  constructor(
    private readonly commands: CommandBus,
    private readonly tasks: EntryTasks,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, body }: SavePage): Promise<number> {
    await this.limits.take(PAGES, caller.actor);
    await this.commands.execute(new CheckQuota(caller.actor));
    const page = { url: new URL(body.url).href, title: body.title ?? null };
    const entry = await this.commands.execute(new BookmarkPage(caller, page));
    await this.tasks.demand(caller, entry, body.stages ?? []);
    return entry;
  }
}
