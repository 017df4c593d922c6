import { eventTypeFilter, type Filter, streamNameFilter } from '@eventstore/db-client';
import type { LogRecord, Position } from '../event-log.js';
import type { Connection } from './connection.js';
import { SEARCH_WINDOW, takePage } from './pages.js';
import { METADATA_PREFIX, metadataIn } from './truncation.js';

/** Finds the records that the server wrote for one namespace's erasures and truncations. */
export class Removals {
  /** A stretch of the log that has none, and need not be searched again. */
  private without = { after: 0, upTo: 0 };

  constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
  ) {}

  /** Each stream that was truncated after a position, with the server's number of its first record. */
  async truncatedAfter(position: Position): Promise<Map<string, number>> {
    const prefix = METADATA_PREFIX + this.prefix;
    const filter = streamNameFilter({ prefixes: [prefix], maxSearchWindow: SEARCH_WINDOW });
    const truncated = new Map<string, number>();
    for await (const record of this.matching(position, filter)) {
      const { $tb } = metadataIn(record);
      if ($tb) truncated.set(record.stream.slice(prefix.length), $tb);
    }
    return truncated;
  }

  async anyAfter(position: Position): Promise<boolean> {
    const { after, upTo } = this.without;
    const from = position >= after ? Math.max(position, upTo) : position;
    const head = await (await this.connection.session()).positionBefore(Infinity);
    const filter = eventTypeFilter({ prefixes: ['$streamDeleted', '$metadata'], maxSearchWindow: SEARCH_WINDOW });
    for await (const { stream } of head > from ? this.matching(from, filter) : [])
      if (stream.startsWith(this.prefix) || stream.startsWith(METADATA_PREFIX + this.prefix)) return true;
    this.without = { after: position, upTo: head };
    return false;
  }

  private async *matching(after: Position, filter: Filter): AsyncGenerator<LogRecord> {
    for (let position = after, more = true; more;) {
      const { events, full } = await takePage((await this.connection.session()).subscribe(position, filter));
      yield* events;
      [position, more] = [events.at(-1)?.position ?? position, full];
    }
  }
}
