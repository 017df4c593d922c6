import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { subtract } from '../../platform/primitives/ranges.js';
import { ExportComments } from '../comments/comment.queries.js';
import { GetFeedState } from '../feeds/registry/feed-state.queries.js';
import { SelectEntries } from '../reading/entries/entry.queries.js';
import { ListEntryKeys } from '../reading/importing/entry-keys.queries.js';
import { entrySetOf, unionOfEntries } from '../reading/reader/reader.events.js';
import { ImportRunner } from './runs/import-runner.js';
import type { ExportedEntryKey, Import } from './runs/import.contract.js';

/** The latest ones, oldest first. */
export class ListImports extends Query<Import[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ListImports)
export class ListImportsHandler implements IQueryHandler<ListImports> {
  constructor(private readonly runner: ImportRunner) {}

  execute({ user }: ListImports): Promise<Import[]> {
    return this.runner.importsOf(user);
  }
}

/**
 * An entry's id means nothing on another server, so an export also describes the entries whose state an import can restore:
 * those with a comment, and the read ones that their feed still offers.
 */
export class ExportEntryKeys extends Query<AsyncIterable<ExportedEntryKey>> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportEntryKeys)
export class ExportEntryKeysHandler implements IQueryHandler<ExportEntryKeys> {
  constructor(private readonly queries: QueryBus) {}

  execute({ user }: ExportEntryKeys): Promise<AsyncIterable<ExportedEntryKey>> {
    return Promise.resolve(this.keys(user));
  }

  private async *keys(user: string): AsyncGenerator<ExportedEntryKey> {
    const commented: number[] = [];
    for await (const { feed } of await this.queries.execute(new ExportComments(user, user)))
      commented.push(Number(feed));
    const read = await this.queries.execute(new SelectEntries(user, { is_read: true }));
    for (const [feed, seqs] of Object.entries(read)) {
      const { start } = await this.queries.execute(new GetFeedState(Number(feed)));
      read[Number(feed)] = subtract(seqs, start.hidden);
    }
    for (const [feed, seqs] of Object.entries(unionOfEntries([read, entrySetOf(commented)]))) {
      const { entries } = await this.queries.execute(new ListEntryKeys(user, { among: { [feed]: seqs } }));
      for (const { id, source, guid, url, title, date, isRead } of entries) {
        const publishedAt = date === null ? null : new Date(date).toISOString();
        yield { id: String(id), source, guid, url, title, publishedAt, is_read: isRead };
      }
    }
  }
}
