import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { EventCodec } from '../../../platform/event-log/event-codec.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { Conflict } from '../../../platform/primitives/problems.js';
import { Mongo } from '../../../platform/mongo/mongo.js';
import { EventFailed } from '../../../platform/projections/runner/apply-page.js';
import type { ConsumerProgress } from '../../../platform/projections/runner/consumer-progress.js';
import { Projector } from '../../../platform/projections/runner/projector.js';
import { type Difference, Replay } from '../../../platform/projections/verification/replay.js';
import { isVerifiable } from '../../../platform/projections/verification/verifiable.js';
import { dropScratch } from '../../../platform/projections/read-models/scratch.js';
import { MAX_DIFFERENCES, type Verification } from './projection.contract.js';

/** Checks a live projection against a replay of the log, and changes neither. */
@Injectable()
export class Verifier implements OnApplicationBootstrap {
  private readonly running = new Set<string>();

  constructor(
    private readonly projector: Projector,
    private readonly store: EventStore,
    private readonly tail: LogTail,
    private readonly codec: EventCodec,
    private readonly mongo: Mongo,
  ) {}

  onApplicationBootstrap(): Promise<void> {
    return dropScratch(this.mongo);
  }

  async verify({ consumer, types }: ConsumerProgress, signal: AbortSignal): Promise<Verification> {
    const { store, tail, codec } = this;
    const { name } = consumer;
    if (!isVerifiable(consumer)) throw new Conflict(`${name} has no way to be verified. A rebuild makes it right.`);
    const caughtUp = (): Promise<number> => this.projector.generationWith(consumer);
    const generation = await caughtUp();
    if (this.running.has(name)) throw new Conflict(`${name} is being verified already.`);
    this.running.add(name);
    const replay = new Replay({ store, tail, kinds: codec.kinds, consumer: name, types, caughtUp, signal }, generation);
    const differences: Difference[] = [];
    let different = 0;
    try {
      await consumer.verify(replay, (difference) => {
        if (++different <= MAX_DIFFERENCES) differences.push(difference);
      });
      return { name, generation, events: replay.events, different, differences };
    } catch (error) {
      if (signal.aborted) throw new Conflict('The check was called off.');
      if (!(error instanceof EventFailed)) throw error;
      const { revision, stream } = error.event;
      throw new Conflict(`A replay of ${name} fails on event ${revision} of ${stream}: ${error.message}`);
    } finally {
      replay.close();
      this.running.delete(name);
    }
  }
}
