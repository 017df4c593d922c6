import { isDeepStrictEqual } from 'node:util';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { CapacityLimiter } from '../../../platform/concurrency/capacity-limiter.js';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import { pause } from '../../../platform/concurrency/wake-signal.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { EventLog, StreamErased } from '../../../platform/event-log/event-log.js';
import type { Caller } from '../../../platform/http/access.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { FetchError } from '../../../platform/outbound/requests/fetch-error.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { Problem } from '../../../platform/primitives/problems.js';
import { logger } from '../../../platform/telemetry/logger.js';
import { UnreadableArchive } from '../archive/archive.js';
import type { Import } from './import.contract.js';
import { type ImportEvent, importsStream } from './import.events.js';
import { asSeenElsewhere, hasEnded, HEARTBEAT_MS, importsAggregate, INTERRUPTED, withFigures } from './imports.js';
import { Run } from './run.js';

const PROGRESS_MS = 3000;
const MAX_HOURS = 6;

/** Reserves memory until the import ends. Throws if the process has none to spare. */
type Hold = (characters: number) => void;
type Work = (run: Run) => Promise<void>;

/**
 * Runs imports in the process that accepted them. They are no jobs, because a job's input is stored, and neither the other
 * server's token nor an uploaded file may be.
 */
@Injectable()
export class ImportRunner implements BeforeApplicationShutdown {
  private readonly running = new Map<string, { run: Run; stop: AbortController; ended: Promise<void> }>();
  private readonly places = new CapacityLimiter({ what: 'imports', total: 256, each: 4 });
  private readonly memory = new CapacityLimiter({ what: 'large imports', total: 600e6, each: 400e6 });
  private readonly users = new KeyedLimiter(1);

  constructor(
    private readonly aggregates: Aggregates,
    private readonly log: EventLog,
  ) {}

  /** `prepare` checks the input while the caller waits, and gives the work for the background. The result is the import's id. */
  async start(caller: Caller, from: string, prepare: (hold: Hold) => Promise<Work>): Promise<string> {
    const held = [this.places.take(caller.actor)];
    const release = (): void => held.forEach((each) => each());
    try {
      const work = await prepare((characters) => void held.push(this.memory.take(caller.actor, characters)));
      const stop = new AbortController();
      const run = new Run(randomId('i'), caller, stop.signal);
      await this.record(run, { type: 'ImportRequested', data: { user: caller.actor, id: run.id, from } });
      const ended = this.finish(run, stop, work).finally(() => {
        this.running.delete(run.id);
        release();
      });
      this.running.set(run.id, { run, stop, ended });
      return run.id;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Oldest first. */
  importsOf(user: string): Promise<Import[]> {
    return this.aggregates.read(importsAggregate, importsStream(user), (imports) =>
      [...imports.values()].map((logged) => {
        const own = this.running.get(logged.id);
        return own && !hasEnded(logged)
          ? withFigures(logged, own.run.figures)
          : asSeenElsewhere(logged, this.log.shared);
      }),
    );
  }

  async beforeApplicationShutdown(): Promise<void> {
    const running = [...this.running.values()];
    for (const { stop } of running) stop.abort(INTERRUPTED);
    await Promise.all(running.map(({ ended }) => ended));
  }

  private async finish(run: Run, stop: AbortController, work: Work): Promise<void> {
    const { id, caller, signal } = run;
    const deadline = setTimeout(
      () => stop.abort(`The import took more than ${MAX_HOURS} hours.`),
      MAX_HOURS * 3_600_000,
    );
    const reporting = this.reportProgress(run, stop);
    let error: string | null = null;
    try {
      await abortable(
        this.users.run(caller.actor, () => work(run), signal),
        signal,
      );
    } catch (cause) {
      error = signal.aborted ? String(signal.reason) : reasonFor(cause, id);
    }
    clearTimeout(deadline);
    stop.abort();
    await reporting;
    const data = { user: caller.actor, id, ...run.figures, progress: null, skipped: run.skipped, error };
    await this.record(run, { type: 'ImportEnded', data }).catch((err: unknown) => {
      if (!(err instanceof StreamErased))
        logger.warn({ err, import: id }, 'The end of an import could not be recorded');
    });
  }

  private async reportProgress(run: Run, stop: AbortController): Promise<void> {
    let last = { figures: { ...run.figures }, at: performance.now() };
    for (await pause(PROGRESS_MS, run.signal); !run.signal.aborted; await pause(PROGRESS_MS, run.signal)) {
      if (isDeepStrictEqual(last.figures, run.figures) && performance.now() - last.at < HEARTBEAT_MS) continue;
      last = { figures: { ...run.figures }, at: performance.now() };
      const data = { user: run.caller.actor, id: run.id, ...last.figures };
      // After any other error, the next round records it.
      await this.record(run, { type: 'ImportProgressed', data }).catch((error: unknown) => {
        if (error instanceof StreamErased) stop.abort('The account was erased.');
      });
    }
  }

  private async record({ caller }: Run, event: ImportEvent): Promise<void> {
    await this.aggregates.decide(importsAggregate, importsStream(caller.actor), caller, () => [event]);
  }
}

function reasonFor(error: unknown, id: string): string {
  if (error instanceof UnreadableArchive || error instanceof FetchError || error instanceof Problem)
    return error.message;
  if (isOutage(error)) return 'A database was down. Start the import again: what is done stays.';
  logger.error({ err: error, import: id }, 'An import failed');
  return "Feedlog failed. Its log has the cause under this import's id.";
}
