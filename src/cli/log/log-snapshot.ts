import { ERASURES_STREAM } from '../../platform/event-log/aggregates/erasures.js';
import type { EventLog, LogRecord, Position } from '../../platform/event-log/event-log.js';
import type { EventStore } from '../../platform/event-log/event-store.js';
import { assertReadable, type Erasure } from '../../platform/event-log/event.js';
import { isHousekeeping } from '../../platform/event-log/log-identity.js';
import type { ProgressCounter } from './log-command.js';
import { RemovedRecords } from './removed-records.js';

/**
 * The log up to one position, less what was erased or truncated by then. A stream that loses records meanwhile may lose them
 * before they are read, so the end then moves on to take in the events that led to the removal.
 */
export class LogSnapshot {
  readonly removed = new RemovedRecords();
  /** Whether something was removed after the first page was given out. */
  mayHoldRemoved = false;
  private readonly erased = new Set<string>();
  private nextErasure = 0;
  private truncationsUpTo: Position = 0;
  private position: Position = 0;
  private end: Position = 0;

  constructor(
    private readonly log: EventLog,
    private readonly store: EventStore,
  ) {}

  async *pages(progress: Pick<ProgressCounter, 'count'>): AsyncGenerator<LogRecord[]> {
    for (this.end = await this.log.head(); this.position < this.end;) {
      const page = await this.log.readAll(this.position);
      if (page.position === this.position) throw new Error('The event log ends before its head.');
      await this.readErasures();
      await this.readTruncations();
      const records = page.records.filter((record) => this.includes(record));
      yield records;
      this.position = Math.min(page.position, this.end);
      progress.count(records.length);
    }
  }

  private includes(record: LogRecord): boolean {
    const { position, stream } = record;
    return position <= this.end && !this.erased.has(stream) && !this.removed.has(record) && !isHousekeeping(stream);
  }

  private async readErasures(): Promise<void> {
    for await (const event of this.store.read<Erasure>(ERASURES_STREAM, this.nextErasure)) {
      assertReadable(event);
      for (const stream of event.data.streams) {
        this.erased.add(stream);
        if (this.position > 0) this.removed.erasedMeanwhile.add(stream);
        this.removed.truncated.delete(stream);
      }
      this.nextErasure = event.revision + 1;
      this.mayHoldRemoved ||= this.position > 0;
      // The head, unlike an event's position, is never inside an append.
      if (event.position > this.end) this.end = await this.log.head();
    }
  }

  private async readTruncations(): Promise<void> {
    const { truncated } = this.removed;
    const head = await this.log.head();
    const news = [...(await this.log.truncatedSince(this.truncationsUpTo))].filter(
      ([stream, revision]) => revision > (truncated.get(stream) ?? 0) && !this.erased.has(stream),
    );
    this.truncationsUpTo = head;
    if (news.length === 0) return;
    for (const [stream, revision] of news) truncated.set(stream, revision);
    this.mayHoldRemoved ||= this.position > 0;
    this.end = await this.log.head();
  }
}
