import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { logger } from '../../telemetry/logger.js';
import { Settings } from '../../config/settings.js';
import { EventLog, type Position } from '../../event-log/event-log.js';
import { EventStore } from '../../event-log/event-store.js';
import { LogTail } from '../../event-log/log-tail.js';
import { coalesced } from '../../concurrency/batched.js';
import { WakeSignal } from '../../concurrency/wake-signal.js';
import { Unavailable } from '../../primitives/problems.js';
import { providersOf } from '../../primitives/providers.js';
import { isRecent } from '../../primitives/recent.js';
import { type Checkpoint, checkpointId, Checkpoints, LEASE_MS } from './checkpoints.js';
import { Consumer } from './consumer.js';
import { LeaderElection } from './leader-election.js';
import { ConsumerProgress } from './consumer-progress.js';

const TICK_MS = 1000;
/** How often the checkpoints are read while a query waits for a projection that another process leads. */
const WAITING_TICK_MS = 10;
/** How long a query waits for a projection. */
export const MAX_WAIT_MS = 5000;

/** Runs the consumers that this process leads, and tells queries when a projection has what they need. */
@Injectable()
export class Projector implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly members = new Map<Consumer, { progress: ConsumerProgress; election: LeaderElection }>();
  private readonly wakeSignal = new WakeSignal();
  private readonly stopping = new AbortController();
  private running?: Promise<void>;
  private renewedAt = 0;

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly settings: Settings,
    private readonly log: EventLog,
    private readonly store: EventStore,
    private readonly tail: LogTail,
    private readonly checkpoints: Checkpoints,
  ) {}

  /** Every consumer that this process runs or queries. */
  get all(): ConsumerProgress[] {
    return [...this.members.values()].map(({ progress }) => progress);
  }

  async onApplicationBootstrap(): Promise<void> {
    const { store, tail, checkpoints } = this;
    for (const consumer of providersOf(this.discovery, Consumer)) {
      if (consumer.localCopyId && !this.settings.ROLES.includes('api')) continue;
      const progress = new ConsumerProgress(consumer, tail.position);
      const election = new LeaderElection({ store, tail, checkpoints }, progress, () => this.wakeSignal.wake());
      this.members.set(consumer, { progress, election });
      tail.listen((event) => {
        if (store.wants(progress.types, event)) progress.wanted = event.position;
      });
    }
    await this.refresh();
    this.running = this.run(this.stopping.signal);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.running;
    await Promise.all([...this.members.values()].map(({ election }) => election.stop()));
    await this.checkpoints.resign().catch(() => undefined);
  }

  progressOf(consumer: Consumer): ConsumerProgress {
    const member = this.members.get(consumer);
    if (!member) throw new Error(`${consumer.name} does not run in this process.`);
    return member.progress;
  }

  /**
   * Waits until a projection has applied the log up to `position`, by default all that this node has seen, and gives the
   * generation to query. Throws `Unavailable` rather than let a query return stale data.
   */
  async generationWith(consumer: Consumer, position = this.progressOf(consumer).wanted): Promise<number> {
    const progress = this.progressOf(consumer);
    if (!isRecent(progress.readAt, LEASE_MS)) await this.refresh();
    if (progress.applied.value < position) progress.queryWaitedAt = Date.now();
    if (await this.reached(progress, position, MAX_WAIT_MS)) return progress.generation;
    const state = progress.checkpoint?.live.stuck
      ? 'stuck on an event, and needs the operator'
      : `catching up with the log, and is at ${progress.percentOf(this.tail.position)}`;
    throw new Unavailable(`The ${consumer.name} read model is ${state}.`);
  }

  /** Whether a consumer got to `position` within `ms`. */
  async reached(progress: ConsumerProgress, position: Position, ms: number): Promise<boolean> {
    if (progress.applied.value >= position) return true;
    if (progress.checkpoint?.live.stuck) return false;
    const reached = progress.applied.reached(position, ms);
    (progress.leading ? progress.demand : this.wakeSignal).wake();
    return reached;
  }

  /** Reads the checkpoints now, and acts on them. */
  readonly refresh = coalesced(async () => {
    if (!this.checkpoints.leased) for (const { election } of this.members.values()) election.update(undefined);
    if (!isRecent(this.renewedAt, LEASE_MS / 4)) await this.renew();
    const rows = new Map((await this.checkpoints.all()).map((row) => [row._id, row]));
    let changed = false;
    for (const [consumer, { progress, election }] of this.members) {
      const row = rows.get(checkpointId(consumer));
      const leads = row?.leader === this.checkpoints.self && this.checkpoints.leased && !this.stopping.signal.aborted;
      const outdated = leads && needsUpgrade(consumer, row);
      election.update(leads && !outdated ? row : undefined);
      if (!row || (progress.checkpoint && row.born !== progress.checkpoint.born)) progress.reset();
      if (!row) await this.checkpoints.create(consumer);
      else if (outdated) await this.checkpoints.upgrade(consumer, row);
      else Object.assign(progress, { checkpoint: row, readAt: Date.now() });
      // On the leader the runners report progress instead, since a local copy may hold less than its checkpoint says.
      if (row && !leads) progress.advance(row.live);
      if (row) this.tail.noteCommitted(row.live.position);
      changed ||= !row || outdated;
    }
    if (changed) {
      this.renewedAt = 0;
      this.wakeSignal.wake();
    }
  });

  /** A process that is cut off from the log lets its leases run out, so that another takes over. */
  private async renew(): Promise<void> {
    if (!this.log.reachable) return;
    const mayLead = this.all.map(({ consumer }) => consumer);
    await this.checkpoints.lead(
      mayLead.filter(({ localCopyId }) => localCopyId ?? this.settings.ROLES.includes('worker')),
    );
    this.renewedAt = Date.now();
  }

  private async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const waiting = this.all.some(({ applied, leading }) => applied.awaited && !leading);
      await this.wakeSignal.wait(waiting ? WAITING_TICK_MS : TICK_MS, signal);
      await this.refresh().catch((err: unknown) => logger.debug({ err }, 'The checkpoints could not be read'));
    }
  }
}

function needsUpgrade(consumer: Consumer, { live, next }: Checkpoint): boolean {
  return !consumer.canRead(live.version) || (next ?? live).version !== consumer.version;
}
