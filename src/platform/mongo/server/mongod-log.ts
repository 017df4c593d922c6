import { appendFileSync, renameSync, statSync } from 'node:fs';

export const MAX_LOG_BYTES = 1024 * 1024;
const MAX_REASON_LINES = 4;

interface LogRecord {
  s: string;
  msg: string;
  attr?: object;
}

/** The output of one run of mongod: kept in a file and its one predecessor, and searched for why the run failed. */
export class MongodLog {
  private readonly errors: string[] = [];

  constructor(private readonly file: string) {}

  /** The first errors, since later ones mostly follow from them. */
  get reason(): string {
    return this.errors.join('\n');
  }

  add(line: string): void {
    // After a checksum error mongod prints the damaged block, which holds users' data.
    if (line.includes('corrupt_dump')) return;
    const error = errorIn(line);
    if (error && this.errors.length < MAX_REASON_LINES) this.errors.push(error.slice(0, 600));
    try {
      appendFileSync(this.file, `${line}\n`, { mode: 0o600 });
      if (statSync(this.file).size >= MAX_LOG_BYTES) renameSync(this.file, `${this.file}.1`);
    } catch {
      // A full disk must not bring the server down for the sake of a log line.
    }
  }
}

function errorIn(line: string): string | undefined {
  try {
    const { s: severity, msg, attr } = JSON.parse(line) as LogRecord;
    if (severity !== 'E' && severity !== 'F') return undefined;
    return attr ? `${msg} ${JSON.stringify(attr)}` : msg;
  } catch {
    // Plain text comes from before logging starts: a missing library, or an option that is refused.
    return line.trim();
  }
}
