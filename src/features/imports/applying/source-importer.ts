import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { parseFeedAddress, sourceKey } from '../../feeds/feed/feed.contract.js';
import { ChangeSource } from '../../reading/sources/change-source.commands.js';
import { type ImportedSources, ImportSources, type SourceList } from '../../reading/sources/opml.commands.js';
import { ListSources } from '../../reading/sources/source.queries.js';
import {
  categoryBody,
  MAX_NAME,
  type Source,
  type SourceChanges,
  sourceChangesBody,
} from '../../reading/subscriptions/subscription.contract.js';
import { addressOf, type Archive, type ArchivedFeed } from '../archive/archive.js';
import { type Importing, orSkip, validated } from './steps.js';

/** Brings in an archive's categories and sources, and the sources' settings. */
@Injectable()
export class SourceImporter {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  /** The result's `skipped` has the feeds that got no new source. */
  async subscribe(importing: Importing, { feeds, categories }: Archive): Promise<ImportedSources> {
    const folders = new Set([...categories, ...feeds.map(({ category }) => category)].map(nameOf));
    const list: SourceList = { feeds: [], categories: [...folders].filter((name) => name !== null), skipped: [] };
    for (const feed of feeds) {
      const address = parseFeedAddress(feed.url);
      if ('invalid' in address) list.skipped.push({ url: feed.url.replace(/.*@/s, ''), reason: address.invalid });
      else {
        const { userAgent, cookie } = await this.checkedSettings(importing, feed);
        const { url, name, category, stages, watch } = feed;
        list.feeds.push({
          url,
          name: nameOf(name),
          category: nameOf(category),
          stages,
          watch,
          headers: { userAgent, cookie },
        });
      }
    }
    return this.commands.execute(new ImportSources(importing.caller, list));
  }

  /** Sets only what the source does not have. As with marks, a pause or full text that the user has turned off comes back. */
  async configure(importing: Importing, feed: ArchivedFeed, source: Source): Promise<void> {
    const { paused, pollMinutes, userAgent, fullText } = await this.checkedSettings(importing, feed);
    const changes: SourceChanges = {
      ...(paused && !source.paused && { paused }),
      ...(pollMinutes && !source.pollMinutes && { pollMinutes }),
      ...(userAgent && !source.userAgent && { userAgent }),
      ...(fullText && !source.fullText && { fullText }),
    };
    if (Object.keys(changes).length === 0) return;
    await orSkip(importing, { url: source.url, what: `The setting of ${Object.keys(changes).join(', ')}` }, () =>
      this.commands.execute(new ChangeSource(importing.caller, source.id, changes)),
    );
  }

  /** By `keyOf`. */
  async sourcesOf(user: string): Promise<Map<string, Source>> {
    const { items } = await this.queries.execute(new ListSources(user, {}, { limit: Infinity }));
    return new Map(
      items.map((source) => {
        const { url, kind, selector } = source;
        return [sourceKey({ url, watch: kind === 'feed' ? undefined : { kind, selector } }), source];
      }),
    );
  }

  /** Drops the settings that are invalid from `feed`, so that each is reported once. */
  private async checkedSettings(importing: Importing, feed: ArchivedFeed): Promise<SourceChanges> {
    const checked: SourceChanges = {};
    for (const [name, value] of Object.entries(feed.settings ?? {})) {
      const part = { url: addressOf(feed.url) ?? '', what: 'A setting' };
      const check = (): Promise<SourceChanges> => Promise.resolve(validated(sourceChangesBody, { [name]: value }));
      Object.assign(checked, await orSkip(importing, part, check));
    }
    return (feed.settings = checked);
  }
}

/** A name as a source or a category may have it, or null. */
function nameOf(written: string | null | undefined): string | null {
  const name = written?.replaceAll('\0', '').trim().slice(0, MAX_NAME).toWellFormed();
  return categoryBody.safeParse({ name }).data?.name ?? null;
}
