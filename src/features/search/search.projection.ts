import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Settings } from '../../platform/config/settings.js';
import { EventLog, type Position, StreamErased } from '../../platform/event-log/event-log.js';
import { EventStore } from '../../platform/event-log/event-store.js';
import type { Recorded } from '../../platform/event-log/event.js';
import { LogIdentity } from '../../platform/event-log/log-identity.js';
import { LogTail } from '../../platform/event-log/log-tail.js';
import { Consumer } from '../../platform/projections/runner/consumer.js';
import { LatestChanges } from '../../platform/projections/read-models/latest-changes.js';
import { Projector } from '../../platform/projections/runner/projector.js';
import type { Difference, Replay } from '../../platform/projections/verification/replay.js';
import type { Verifiable } from '../../platform/projections/verification/verifiable.js';
import { softLimit } from '../../platform/concurrency/soft-limit.js';
import { IDLE_MS, Threads } from '../../platform/workers/threads.js';
import { pause, WakeSignal } from '../../platform/concurrency/wake-signal.js';
import { GetFeedOwner } from '../feeds/feed/feed.queries.js';
import { changesOf, INDEXED_TYPES, type LogAccess } from './index-changes.js';
import type { Lookup } from './index-reader.js';
import type { EntryToMatch } from './language/match-entries.js';
import type { Ranges } from '../../platform/primitives/ranges.js';
import type * as writer from './index-writer.js';
import { verifyIndex } from './verify-index.js';
import { messageOf, Unavailable } from '../../platform/primitives/problems.js';
import { isCorruption } from '../../platform/primitives/sqlite-errors.js';
import { Checkpoints } from '../../platform/projections/runner/checkpoints.js';
import { logger } from '../../platform/telemetry/logger.js';

const SLOW_MS = 5;
/** Enough for an index that has no backlog. */
const BRIEF_WAIT_MS = 200;
/** Purging looks for work at least this often, and waits this long after a failure. */
const PURGE_CHECK_MS = 60_000;

type Writer = typeof writer;

/** The words of every entry, in one SQLite FTS5 file for each generation, on each API node. */
@Injectable()
export class SearchIndex extends Consumer implements Verifiable, OnApplicationShutdown {
  readonly name = 'search';
  override readonly version = 3;
  override readonly oldestReadableVersion = 2;
  readonly types = INDEXED_TYPES;
  override readonly localCopyId: string;

  private readonly folder: string;
  private readonly scratch: string;
  /** It keeps the files open, and so runs until shutdown. */
  private readonly writer = threads('./index-writer.js', 1, Infinity);
  /** Two, so that one slow search does not hold up all others. */
  private readonly readers = threads('./index-reader.js', 2, IDLE_MS);
  private readonly limit = softLimit(1, SLOW_MS);
  private readonly indexCheckpoints = new Map<number, writer.IndexCheckpoint>();
  private readonly changes: LatestChanges<number>;
  private epoch = 0;
  /** The generations whose file is damaged, until `open` has replaced it. */
  private readonly damaged = new Set<number>();
  private readonly logAccess: LogAccess;
  private readonly removals = new WakeSignal();
  private readonly stopping = new AbortController();
  private purging?: Promise<void>;

  constructor(
    { DATA_DIR }: Settings,
    log: EventLog,
    private readonly identity: LogIdentity,
    private readonly store: EventStore,
    private readonly projector: Projector,
    private readonly checkpoints: Checkpoints,
    tail: LogTail,
    queries: QueryBus,
  ) {
    super();
    const kindOf: LogAccess['kindOf'] = async (feed) => {
      const owner = await queries.execute(new GetFeedOwner(feed));
      if (owner === undefined) return 'erased';
      return owner === null ? 'shared' : 'private';
    };
    this.logAccess = { store, kindOf };
    this.changes = new LatestChanges(tail.position);
    const types = new Set<string>(this.types);
    tail.listen(({ type, data, position, unreadable }) => {
      if (!types.has(type)) return;
      if (unreadable) this.changes.noteAll(position);
      else this.changes.note((data as { feed: number }).feed, position);
    });
    this.folder = resolve(DATA_DIR, 'search');
    this.scratch = resolve(DATA_DIR, 'search-scratch');
    // Erasures do not reach scratch files, so any that a crash left are deleted.
    rmSync(this.scratch, { recursive: true, force: true });
    this.localCopyId = log.shared ? persistentId(join(DATA_DIR, 'node.id')) : 'embedded';
  }

  /** A position at which the index has all that this node has seen of some feeds. */
  neededFor(feeds: readonly number[]): Position {
    const { applied, wanted } = this.projector.progressOf(this);
    return applied.value >= wanted ? wanted : this.changes.latestOf(feeds);
  }

  /** How far the index has got, after a moment's wait for it to reach `position`. */
  async progressTowards(position: Position): Promise<Position> {
    await this.projector.generationWith(this, Math.min(position, 1));
    const progress = this.projector.progressOf(this);
    await this.projector.reached(progress, position, BRIEF_WAIT_MS);
    return progress.applied.value;
  }

  findAmong(terms: Lookup['terms'][], entries: EntryToMatch[]): Promise<Ranges[]> {
    return this.limit(() => this.readers.run({ terms, entries }, { name: 'findAmong' })) as Promise<Ranges[]>;
  }

  /** Waits until the index has applied the log up to `position`. */
  async find(wanted: Omit<Lookup, 'file' | 'epoch'>, position: Position): Promise<Float64Array | undefined> {
    const generation = await this.projector.generationWith(this, position);
    const lookup: Lookup = { file: this.fileOf(generation), epoch: this.epoch, ...wanted };
    return (await this.rebuildIfDamaged(generation, () =>
      this.limit(() => this.readers.run(lookup, { name: 'find' })),
    )) as Float64Array | undefined;
  }

  override async open(generation: number, checkpoint: Position): Promise<Position> {
    const file = this.fileOf(generation);
    const resumes = checkpoint > 0 && !this.damaged.has(generation);
    let mark = resumes ? await this.call('checkpointOf', file) : undefined;
    if (resumes && !mark) logger.error('The search index is missing or damaged. Building it again from the event log');
    if (!mark || !(await this.isOfThisLog(mark))) {
      await this.call('reset', file);
      this.epoch++;
      mark = { log: this.identity.id, position: 0 };
    }
    this.damaged.delete(generation);
    this.indexCheckpoints.set(generation, mark);
    this.purging ??= this.purge(this.stopping.signal);
    return Math.min(checkpoint, mark.position);
  }

  async apply(events: Recorded[], generation: number, position: Position): Promise<void> {
    const event = events.at(-1);
    const last = event
      ? { stream: event.stream, revision: event.revision, id: event.id }
      : this.indexCheckpoints.get(generation)?.last;
    const mark = { log: this.identity.id, position, last };
    const file = this.fileOf(generation);
    await this.rebuildIfDamaged(generation, async () => {
      const changes = await changesOf(events, this.logAccess, {
        revisionsOf: (ids) => this.call('revisionsOf', { file, ids }),
        unknownFeeds: (feeds) => this.call('unknownFeeds', { file, feeds }),
      });
      await this.call('apply', { file, mark, ...changes });
      if (changes.removed.length > 0) this.removals.wake();
    });
    this.indexCheckpoints.set(generation, mark);
  }

  async verify(replay: Replay, report: (difference: Difference) => void): Promise<void> {
    const { scratch, logAccess: log } = this;
    (await verifyIndex({ file: this.fileOf(replay.generation), scratch, log, replay })).forEach(report);
  }

  override prune(keep: number[]): Promise<void> {
    return this.call('prune', { folder: this.folder, keep: keep.map((generation) => this.fileOf(generation)) });
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.purging;
    await this.readers.close();
    if (this.indexCheckpoints.size > 0) await this.call('close', undefined);
    await this.writer.destroy();
  }

  /** Takes the words of removed entries out of the files, in steps between which indexing goes on. */
  private async purge(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const dueInMs = await this.call('purgeStep', undefined);
        if (dueInMs > 0) await this.removals.wait(Math.min(dueInMs, PURGE_CHECK_MS), signal);
      } catch (err) {
        logger.warn({ err }, 'Removed words could not be purged from the search index; trying again');
        await pause(PURGE_CHECK_MS, signal);
      }
    }
  }

  /** If `use` finds the file damaged, restarts this projection, whose `open` then begins with an empty file. */
  private async rebuildIfDamaged<Result>(generation: number, use: () => Promise<Result>): Promise<Result> {
    const { epoch } = this;
    try {
      if (!this.damaged.has(generation)) return await use();
    } catch (error) {
      if (!isCorruption(error)) throw error;
      if (epoch === this.epoch && !this.damaged.has(generation)) {
        logger.error(`The search index is damaged (${messageOf(error)}). Building it again from the event log`);
        this.damaged.add(generation);
      }
    }
    await this.checkpoints.retry(this);
    throw new Unavailable('The search index was damaged, and is being built again.');
  }

  /** A restored log keeps its name, but may have lost events that the file has. */
  private async isOfThisLog({ log, last }: writer.IndexCheckpoint): Promise<boolean> {
    if (log !== this.identity.id) return false;
    try {
      if (!last) return true;
      const { events, truncated } = await this.store.readPage(last.stream, last.revision - 1, 1);
      return truncated || events[0]?.id === last.id;
    } catch (error) {
      if (error instanceof StreamErased) return true;
      throw error;
    }
  }

  private fileOf(generation: number): string {
    return join(this.folder, `${generation}.sqlite`);
  }

  private call<Name extends keyof Writer>(
    name: Name,
    input: Parameters<Writer[Name]>[0],
  ): Promise<ReturnType<Writer[Name]>> {
    return this.writer.run(input, { name }) as Promise<ReturnType<Writer[Name]>>;
  }
}

/** The threads start on first use. */
function threads(file: string, maxThreads: number, idleTimeout: number): Threads {
  return new Threads({
    filename: new URL(file, import.meta.url).href,
    minThreads: 0,
    maxThreads,
    idleTimeout,
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
}

function persistentId(file: string): string {
  const id = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (id) return id;
  writeFileSync(file, randomUUID());
  return persistentId(file);
}
