import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { GetFirstAddresses } from '../../feeds/feed/feed-history.queries.js';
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
import { isCurrent } from '../reader/subscription.js';
import { Readers } from '../reader/readers.js';
import type { ImportResult } from '../subscriptions/subscription.contract.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { ConfirmSources } from './source-confirmation.commands.js';
import { decideWithAddresses } from './subscribing.js';
import type { Opml } from '../../feeds/opml/opml.queries.js';

export const SUBSCRIBED = 'You already subscribe to this feed.';
export const MOVED = 'You already subscribe to this feed, at the address that has replaced this one.';
export const REPEATED = 'The file lists this feed more than once.';
const UNKNOWN_STAGE = `The row's stages must be among ${STAGE_NAMES.join(', ')}.`;

type Row = Opml['feeds'][number] & { address: FeedAddress; processing: string[] | null };

/** A present or earlier address of one of the user's sources, and why a row with it is skipped. */
interface KnownAddress {
  feed: number;
  reason: string;
}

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
    private readonly queries: QueryBus,
  ) {}

  async execute({ caller, list: opml }: ImportSources): Promise<ImportedSources> {
    const before = await this.knownAddresses(caller.actor);
    const { rows, skipped } = newRows(opml, before);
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
      ...[...before].map(([key, { feed }]) => [key, feed] as const),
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

  /** By `sourceKey`. The registry knows a shared feed by its first address, so only private feeds need theirs here. */
  private async knownAddresses(user: string): Promise<Map<string, KnownAddress>> {
    const all = await this.subscribedFeeds.of(user);
    const privateFeeds = all.flatMap(({ feed }) => (feed.owner === null ? [] : feed));
    const first = await this.queries.execute(new GetFirstAddresses(privateFeeds.map(({ _id }) => _id)));
    const present = all.flatMap(({ subscription, feed }) => (isCurrent(subscription) ? feed : []));
    const earlier = [
      ...privateFeeds.map((feed, at) => ({ ...feed, url: first[at] ?? feed.url })),
      ...all.flatMap(({ subscription, feed }) => (isCurrent(subscription) ? [] : feed)),
    ];
    return new Map<string, KnownAddress>([
      ...earlier.map((feed) => [sourceKey(feed), { feed: feed._id, reason: MOVED }] as const),
      ...present.map((feed) => [sourceKey(feed), { feed: feed._id, reason: SUBSCRIBED }] as const),
    ]);
  }
}

function newRows(
  { feeds, skipped }: SourceList,
  known: Map<string, KnownAddress>,
): { rows: Row[]; skipped: ImportResult['skipped'] } {
  const reasons = new Map([...known].map(([key, { reason }]) => [key, reason]));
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
