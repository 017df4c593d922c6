import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { Erasures } from '../../platform/event-log/aggregates/erasures.js';
import { unlessErased } from '../../platform/event-log/event-log.js';
import type { Cause } from '../../platform/event-log/event.js';
import { splitEntryId, UNPROCESSED } from '../feeds/feed/feed.contract.js';
import { GetFeeds } from '../feeds/feed/feed.queries.js';
import { type Progress, RecordProgress } from '../feeds/entries/processing.commands.js';
import type { Caller } from '../../platform/http/access.js';
import { webUrl } from '../../platform/outbound/requests/http-request.js';
import { type Requesters, ScrapeEntry } from '../scraping/requests/entry-task.commands.js';
import { GetTaskWithResults } from '../scraping/requests/task-data.queries.js';
import { scrapeBody, STAGE_NAMES, type TaskWithResults } from '../scraping/tasks/task.contract.js';
import { taskErased } from '../scraping/tasks/task.events.js';
import { taskOf } from './full-text.contract.js';
import { GetEntryBodies } from '../feeds/entries/entry.queries.js';
import { SelectUsersWithRoom } from '../accounts/account/storage.queries.js';
import { includes } from '../../platform/primitives/ranges.js';

/** Enough to fill each commit, and few enough to leave room in it for users' writes. */
const AT_ONCE = 50;
const ERASED_AT_ONCE = 1000;

const NO_PAGE: Progress = {
  processing: {
    ...UNPROCESSED,
    status: 'failed',
    error: { stage: 'scrape', code: 'invalid_url', message: 'The entry links to no web page.' },
  },
};

/** Starts the scraping tasks of entries, and brings their results back. Every step can be repeated. */
@Injectable()
export class EntryTasks {
  private readonly limit = pLimit(AT_ONCE);

  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly erasures: Erasures,
  ) {}

  /** For a person who waits: what failed is redone, and it does not queue behind what polls brought. */
  async demand(caller: Caller, entry: number, stages: readonly string[]): Promise<void> {
    // The task and a shared feed outlive the account, so they do not name it.
    const cause = { ...caller, actor: null };
    await this.request(cause, entry, stages, { users: [caller.actor], onDemand: true });
    await this.record(cause, entry);
  }

  /** For the sources of these users. If none of them has room, the task fails and so shows the cause. */
  async start(cause: Cause, entry: number, stages: string[], wanting: string[]): Promise<void> {
    const withRoom = await this.queries.execute(new SelectUsersWithRoom(wanting));
    const users = withRoom.length > 0 ? withRoom : wanting;
    return this.limit(() => this.request(cause, entry, stages, { users, onDemand: false }).catch(unlessErased));
  }

  /** Has the entry show how far its task has got. */
  report(cause: Cause, entry: number): Promise<void> {
    return this.limit(() => this.record(cause, entry).catch(unlessErased));
  }

  async erase(cause: Cause, entries: number[]): Promise<void> {
    const erased = entries.map(taskOf).map(taskErased);
    while (erased.length > 0) await this.erasures.begin(cause, ...erased.splice(0, ERASED_AT_ONCE));
  }

  private async request(cause: Cause, entry: number, wanted: readonly string[], requesters: Requesters): Promise<void> {
    const [[body], [feed]] = await Promise.all([
      this.queries.execute(new GetEntryBodies([entry])),
      this.queries.execute(new GetFeeds([splitEntryId(entry).feed])),
    ]);
    if (!body || !feed) return;
    const url = pageAddress(body.url);
    if (!url) {
      if (!body.processing) await this.commands.execute(new RecordProgress(cause, entry, NO_PAGE));
      return;
    }
    const stages = STAGE_NAMES.filter((name) => wanted.includes(name));
    await this.commands.execute(new ScrapeEntry(cause, { task: taskOf(entry), url, stages }, requesters));
  }

  private async record(cause: Cause, entry: number): Promise<void> {
    // The task may move on between the read and the write, so each write is followed by another read.
    for (let changed = true; changed;) {
      const task = await this.queries.execute(new GetTaskWithResults(taskOf(entry)));
      if (!task) return;
      const [feed] = await this.queries.execute(new GetFeeds([splitEntryId(entry).feed]));
      // It may have begun just after its feed's erasure or its entry's prune, and so not have gone with the others.
      if (!feed || includes(feed.pruned, splitEntryId(entry).seq)) return this.erase(cause, [entry]);
      changed = await this.commands.execute(new RecordProgress(cause, entry, progressOf(task)));
    }
  }
}

/** Without credentials, which a private feed may repeat in its links. */
function pageAddress(link: string | null): string | undefined {
  const url = link === null ? undefined : webUrl(link);
  return url && scrapeBody.shape.url.safeParse(Object.assign(url, { username: '', password: '' }).href).data;
}

const withoutMarkdown = (translation: object): object =>
  Object.fromEntries(Object.entries(translation).filter(([field]) => field !== 'markdown'));

function progressOf({ status, error, results }: TaskWithResults): Progress {
  const { content, seoKeywords, sentimentAnalysis, translation } = results;
  return {
    processing: {
      status: status === 'in_progress' ? 'pending' : status,
      error: error ?? null,
      keywords: seoKeywords?.keywords ?? null,
      sentiment: sentimentAnalysis ?? null,
      fullText: content?.html ?? null,
      // An entry has no Markdown, and a second form of the text would halve what fits in it.
      translation: translation ? withoutMarkdown(translation) : null,
    },
    page: content && { title: content.title, author: content.author, publishedAt: content.publishedAt },
  };
}
