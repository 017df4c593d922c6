import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { RegisterFeeds } from '../../feeds/registry/feed.commands.js';
import {
  type CredentialChanges,
  type FeedAddress,
  mergeCredentials,
  parseFeedAddress,
  sourceKey,
} from '../../feeds/feed/feed.contract.js';
import type { Caller } from '../../../platform/http/access.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { STAGE_NAMES, stageName } from '../../scraping/tasks/task.contract.js';
import { checkFullTextRoom, checkRoom, importSources, processingAfter } from '../reader/subscription.decisions.js';
import { randomCategoryId } from './category.commands.js';
import { Readers } from '../reader/readers.js';
import type { ImportResult } from '../subscriptions/subscription.contract.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { ConfirmSources } from './source-confirmation.commands.js';
import { decideWithAddresses } from './subscribing.js';
import type { Opml } from '../../feeds/opml/opml.queries.js';

export const SUBSCRIBED = 'You already subscribe to this feed.';
export const REPEATED = 'The file lists this feed more than once.';
const UNKNOWN_STAGE = `The row's stages must be among ${STAGE_NAMES.join(', ')}.`;

type Row = Opml['feeds'][number] & { address: FeedAddress; processing: string[] | null };

/** The imports feature handles it, since a file's settings may become rules. */
export class ImportOpml extends Command<ImportResult> {
  constructor(
    readonly caller: Caller,
    readonly file: Uint8Array,
  ) {
    super();
  }
}

export interface SourceList extends Omit<Opml, 'feeds'> {
  feeds: (Opml['feeds'][number] & { headers?: Pick<CredentialChanges, 'userAgent' | 'cookie'> })[];
}

export interface ImportedSources extends ImportResult {
  /** The caller's source for each address of the list, by its `sourceKey`. */
  sources: Map<string, { source: string; isNew: boolean }>;
}

/** Subscribes at once, and leaves the fetching to the scheduler. A feed that others have fetched is pending until then. */
export class ImportSources extends Command<ImportedSources> {
  constructor(
    readonly caller: Caller,
    readonly list: SourceList,
  ) {
    super();
  }
}

@CommandHandler(ImportSources)
export class ImportSourcesHandler implements ICommandHandler<ImportSources> {
  constructor(
    private readonly readers: Readers,
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly commands: CommandBus,
  ) {}

  async execute({ caller, list: opml }: ImportSources): Promise<ImportedSources> {
    const before = await this.subscribedFeeds.current(caller.actor);
    const { rows, skipped } = newRows(
      opml,
      before.map(({ feed }) => sourceKey(feed)),
    );
    await this.readers.read(caller.actor, (reader) => {
      checkRoom(reader, { sources: rows.length });
      checkFullTextRoom(reader, rows.filter(({ processing }) => processing).length);
    });

    const starts = await this.commands.execute(
      new RegisterFeeds(
        caller,
        rows.map(({ address }) => address),
      ),
    );
    const sources = starts.map((start, index) => ({
      source: randomId('s'),
      start,
      name: rows[index]?.name ?? null,
      processing: rows[index]?.processing ?? null,
      folder: rows[index]?.category ?? null,
    }));
    const folders = new Map(opml.categories.map((name) => [name, randomCategoryId()]));
    const { readers, subscribedFeeds } = this;
    const events = await decideWithAddresses(
      { readers, subscribedFeeds },
      caller,
      starts,
      (reader, user, addresses) => {
        const taken = new Set(addresses);
        return importSources(reader, {
          user,
          folders,
          sources: sources.filter(({ start }) => !taken.has(sourceKey(start))),
        });
      },
    );

    const addedSources = events.flatMap(({ type, data }) => (type === 'SourceAdded' ? [data] : []));
    await this.commands.execute(new ConfirmSources(caller, addedSources));
    const added = new Set(addedSources.map(({ feed }) => feed));
    const late = starts.filter(({ feed }) => !added.has(feed)).map(({ url }) => ({ url, reason: SUBSCRIBED }));
    const addresses = [
      ...before.map(({ feed }) => [sourceKey(feed), feed._id] as const),
      ...rows.map(({ address }, index) => [sourceKey(address), starts[index]?.feed ?? 0] as const),
    ];
    const imported: ImportedSources['sources'] = new Map();
    await this.readers.read(caller.actor, ({ subscriptions }) => {
      for (const [url, feed] of addresses) {
        const source = subscriptions.get(feed)?.source;
        if (source) imported.set(url, { source, isNew: added.has(feed) });
      }
    });
    return { added: added.size, skipped: [...skipped, ...late], sources: imported };
  }
}

function newRows(
  { feeds, skipped }: SourceList,
  subscribed: string[],
): { rows: Row[]; skipped: ImportResult['skipped'] } {
  const reasons = new Map(subscribed.map((url) => [url, SUBSCRIBED]));
  const result = { rows: [] as Row[], skipped: [...skipped] };
  for (const feed of feeds) {
    const typed = parseFeedAddress(feed.url);
    if ('invalid' in typed) throw new Error('An invalid address was let through to the import.');
    const address = { ...typed, credentials: mergeCredentials(typed.credentials, feed.headers ?? null) };
    const { stages, watch } = feed;
    if (stages?.some((stage) => !stageName.safeParse(stage).success)) {
      result.skipped.push({ url: address.url, reason: UNKNOWN_STAGE });
      continue;
    }
    const key = sourceKey({ url: address.url, watch });
    const reason = reasons.get(key);
    if (reason) result.skipped.push({ url: address.url, reason });
    else
      result.rows.push({
        ...feed,
        address: { ...address, watch },
        processing: stages ? processingAfter([], { stages }) : null,
      });
    reasons.set(key, reason ?? REPEATED);
  }
  return result;
}
