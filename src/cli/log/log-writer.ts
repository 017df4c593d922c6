import { type EventLog, MAX_APPEND_BYTES, type NewRecord, recordBytes } from '../../platform/event-log/event-log.js';
import type { ExportedRecord } from './log-file.js';

const WINDOW_BYTES = 4 * MAX_APPEND_BYTES;

interface Run {
  stream: string;
  after: number;
  records: NewRecord[];
  bytes: number;
}

/** Appends records in the order given, so that an interruption leaves the log with a beginning of them. */
export class OrderedWriter {
  private runs: Run[] = [];
  private bytes = 0;

  constructor(
    private readonly log: EventLog,
    private readonly firstRevisions: ReadonlyMap<string, number>,
  ) {}

  async add({ stream, revision, ...record }: ExportedRecord): Promise<void> {
    if (revision === this.firstRevisions.get(stream)) await this.log.startAt(stream, revision);
    const bytes = recordBytes(record);
    const run = this.runs.at(-1);
    if (run?.stream === stream && run.bytes + bytes <= MAX_APPEND_BYTES) {
      run.records.push(record);
      run.bytes += bytes;
    } else this.runs.push({ stream, after: revision - 1, records: [record], bytes });
    // EventStoreDB needs a round trip for each run, so buffering many runs would only delay the progress report.
    if ((this.bytes += bytes) >= WINDOW_BYTES || (this.log.shared && this.runs.length > 100)) await this.flush();
  }

  async flush(): Promise<void> {
    const runs = this.runs.splice(0);
    this.bytes = 0;
    const append = ({ stream, after, records }: Run): Promise<unknown> => this.log.append(stream, after, records);
    // The embedded log commits concurrent appends together and in order. EventStoreDB promises neither.
    if (this.log.shared) for (const run of runs) await append(run);
    else await Promise.all(runs.map(append));
  }
}
