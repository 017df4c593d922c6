import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Recorded } from '../../event-log/event.js';
import { TooMuchAtOnce } from '../../mongo/find-all.js';

export type Key = string | number;

const ENDED = Promise.resolve(new Map<never, never>());

export interface Load {
  keys: Key[];
  /** How many of MongoDB's answers it may fill. */
  maxAnswers: number;
  /** Events that arrived while the documents were on their way. */
  missed: Recorded[];
}

type Running<Value> = Load & { values: Promise<Map<Key, Value>> };

interface Loader<Fetched, Value> {
  fetch(load: Load): Promise<Fetched>;
  /** Runs in the same step in which the load ends, so that no event falls between the two. */
  finish(load: Load, fetched: Fetched): Map<Key, Value>;
}

/** A cache's loads that are under way. Each key is loaded once, and the misses of one turn of the event loop together. */
export class Loads<Fetched, Value> {
  private readonly running = new Map<Key, Running<Value>>();
  /** The loads that have yet to start, by their bound. */
  private readonly gathering = new Map<number, Running<Value>>();

  constructor(private readonly loader: Loader<Fetched, Value>) {}

  /** Gives at least these keys. Throws `TooMuchAtOnce`, unless `maxAnswers` is infinite. */
  async of(keys: Key[], maxAnswers: number): Promise<Map<Key, Value>> {
    try {
      const loads = await Promise.all(new Set(keys.map((key) => this.loadOf(key, maxAnswers).values)));
      return loads.length === 1 && loads[0] ? loads[0] : new Map(loads.flatMap((load) => [...load]));
    } catch (error) {
      // A key may have joined a load that has a bound.
      if (error instanceof TooMuchAtOnce && maxAnswers === Infinity) return this.of(keys, maxAnswers);
      throw error;
    }
  }

  noteMissed(key: Key, event: Recorded): void {
    const { missed } = this.running.get(key) ?? {};
    if (missed && missed.at(-1) !== event) missed.push(event);
  }

  /** False once the load has been disowned, after which it hears of no event. */
  isCurrent(key: Key, load: Load): boolean {
    return this.running.get(key) === load;
  }

  disownAll(): void {
    this.running.clear();
    this.gathering.clear();
  }

  private loadOf(key: Key, maxAnswers: number): Running<Value> {
    const running = this.running.get(key);
    if (running) return running;
    const load: Running<Value> = this.gathering.get(maxAnswers) ?? {
      keys: [],
      maxAnswers,
      missed: [],
      values: nextTurn().then(() => this.run(load)),
    };
    if (load.keys.push(key) === 1) this.gathering.set(maxAnswers, load);
    this.running.set(key, load);
    return load;
  }

  private async run(load: Running<Value>): Running<Value>['values'] {
    if (this.gathering.get(load.maxAnswers) === load) this.gathering.delete(load.maxAnswers);
    try {
      return this.loader.finish(load, await this.loader.fetch(load));
    } finally {
      for (const key of load.keys) if (this.isCurrent(key, load)) this.running.delete(key);
      // A Map's outgrown tables keep their values until a full collection, and the documents must not stay that long.
      load.values = ENDED;
    }
  }
}
