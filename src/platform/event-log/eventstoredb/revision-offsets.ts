import { randomUUID } from 'node:crypto';
import { coalesced } from '../../concurrency/batched.js';
import { NO_STREAM } from '../event-log.js';
import type { Connection } from './connection.js';

export const OFFSETS_STREAM = 'log-offsets';
const PAGE_RECORDS = 1000;

interface RevisionOffset {
  stream: string;
  offset: number;
}

/**
 * The server numbers every stream from 0, but a truncated stream must keep its revisions when it is imported. So such a
 * stream has an offset, which is added to the server's numbers. Only an import writes offsets, and they never change.
 */
export class RevisionOffsets {
  readonly byStream = new Map<string, number>();
  private last = NO_STREAM;

  constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
  ) {}

  of(stream: string): number {
    return this.byStream.get(stream) ?? 0;
  }

  /** Reads the offsets that are new. */
  readonly refresh = coalesced(async () => {
    const session = await this.connection.session();
    for (let more = true; more;) {
      const records = await session.readStream(this.prefix + OFFSETS_STREAM, this.last + 1, PAGE_RECORDS);
      for (const { data, revision } of records) {
        const { stream, offset } = JSON.parse(data) as RevisionOffset;
        this.byStream.set(stream, offset);
        this.last = revision;
      }
      more = records.length === PAGE_RECORDS;
    }
  });

  async add(offset: RevisionOffset): Promise<void> {
    const record = { id: randomUUID(), type: 'RevisionOffsetSet', data: JSON.stringify(offset), metadata: '' };
    await (await this.connection.session()).append(this.prefix + OFFSETS_STREAM, this.last, [record]);
    await this.refresh();
  }
}
