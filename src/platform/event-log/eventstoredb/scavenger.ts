import { randomUUID } from 'node:crypto';
import { HOUR_MS } from '../../primitives/durations.js';
import { messageOf } from '../../primitives/problems.js';
import { isRecent } from '../../primitives/recent.js';
import { logger } from '../../telemetry/logger.js';
import { NO_STREAM, type Position, WrongRevision } from '../event-log.js';
import type { AdminApi } from './admin-api.js';
import type { Connection } from './connection.js';

export const SCAVENGES_STREAM = 'log-scavenges';
/** A scavenge removes what was erased or truncated before the latest record of this stream of the server's. */
const SCAVENGE_POINTS = '$scavengePoints';

const SCAVENGE_EVERY_MS = 24 * HOUR_MS;
const RETRY_REFUSAL_MS = HOUR_MS;
/** An erasure or a prune is many removals, and the day's one scavenge should come after the last. */
const SETTLE_MS = 10 * 60_000;
/** A process that has not noted its scavenge's id by then has crashed. */
const START_WITHIN_MS = 60_000;

interface NodeState {
  /** The node's files hold nothing that was removed before this. */
  cleanUpTo: Position;
  askedAt: number;
  /** Whether the node took the last request. */
  started: boolean;
}

/** Each record of `SCAVENGES_STREAM` holds all of this. A process acts only after it has appended the next one. */
interface Schedule {
  nodes: Record<string, NodeState>;
  running?: { node: string; id?: string };
}

const NEW_NODE: NodeState = { cleanUpTo: 0, askedAt: 0, started: false };

/** Starts a scavenge on each node that holds removed data: one node at a time, and each at most daily. */
export class Scavenger {
  private revision = NO_STREAM;
  /** Since when this process has found a node due. */
  private dueSince?: number;

  constructor(
    private readonly connection: Connection,
    private readonly api: AdminApi,
    private readonly prefix: string,
    private readonly removedAfter: (position: Position) => Promise<boolean>,
  ) {}

  /** Takes the next step, if one is due. It does not wait for a scavenge to end. */
  async step(signal: AbortSignal): Promise<void> {
    const last = await (await this.connection.session()).lastRecord(this.prefix + SCAVENGES_STREAM);
    this.revision = last?.revision ?? NO_STREAM;
    const { nodes, running } = last ? (JSON.parse(last.data) as Schedule) : ({ nodes: {} } as Schedule);
    try {
      if (running) await this.check(nodes, running, signal);
      else await this.startNext(nodes, signal);
    } catch (error) {
      // Another process has taken the step.
      if (!(error instanceof WrongRevision)) throw error;
    }
  }

  private async startNext(known: Schedule['nodes'], signal: AbortSignal): Promise<void> {
    const states = Object.values(known);
    const isSettling = (): boolean => this.dueSince !== undefined && isRecent(this.dueSince, SETTLE_MS);
    if (isSettling()) return;
    const isDue = await this.firstDue(states.length > 0 ? states : [NEW_NODE]);
    this.dueSince = isDue && (this.dueSince ?? Date.now());
    if (!isDue || isSettling()) return;

    const members = (await this.api.nodes(signal)).map((node) => ({ node, ...(known[node] ?? NEW_NODE) }));
    const nodes = Object.fromEntries(members.map(({ node, ...state }) => [node, state]));
    const due = await this.firstDue(members);
    // The node that was due has left the cluster.
    if (!due) return this.save({ nodes });

    const { node, cleanUpTo } = due;
    const state: NodeState = { cleanUpTo, askedAt: Date.now(), started: false };
    nodes[node] = state;
    await this.save({ nodes, running: { node } });
    const id = await this.api.startScavenge(node, signal).catch((error: unknown) => {
      logger.error(
        `Erased data stays in EventStoreDB until a scavenge, which is tried again in an hour. ${messageOf(error)}`,
      );
    });
    if (!id) return this.save({ nodes });
    logger.info(`Started a scavenge on the EventStoreDB node ${node}`);
    state.started = true;
    await this.save({ nodes, running: { node, id } });
  }

  private async check(
    nodes: Schedule['nodes'],
    { node, id }: { node: string; id?: string },
    signal: AbortSignal,
  ): Promise<void> {
    const state = nodes[node] ?? NEW_NODE;
    if (!id) return isRecent(state.askedAt, START_WITHIN_MS) ? undefined : this.save({ nodes });
    const result = await this.api.resultOf(node, id, signal).catch(messageOf);
    if (result === 'InProgress' || signal.aborted) return;
    if (result !== 'Success') {
      await this.save({ nodes });
      return logger.error(
        `The scavenge on the EventStoreDB node ${node} did not succeed, and is repeated in a day: ${result}`,
      );
    }
    // A node that missed a scavenge goes only as far as the others went, so it may be due again.
    const point = await (await this.connection.session()).lastRecord(SCAVENGE_POINTS);
    await this.save({ nodes: { ...nodes, [node]: { ...state, cleanUpTo: point?.position ?? 0 } } });
    logger.info(`The scavenge on the EventStoreDB node ${node} has finished`);
  }

  private async firstDue<State extends NodeState>(states: State[]): Promise<State | undefined> {
    // The node that is furthest on goes first, and sets the point that the others then reach.
    for (const state of states.toSorted((a, b) => b.cleanUpTo - a.cleanUpTo)) {
      if (isRecent(state.askedAt, state.started ? SCAVENGE_EVERY_MS : RETRY_REFUSAL_MS)) continue;
      if (await this.removedAfter(state.cleanUpTo)) return state;
    }
    return undefined;
  }

  private async save(schedule: Schedule): Promise<void> {
    const record = { id: randomUUID(), type: 'ScavengesScheduled', data: JSON.stringify(schedule), metadata: '' };
    await (await this.connection.session()).append(this.prefix + SCAVENGES_STREAM, this.revision, [record]);
    this.revision++;
  }
}
