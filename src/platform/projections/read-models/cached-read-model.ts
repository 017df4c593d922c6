import { Inject, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { mongo } from 'mongoose';
import type { Position } from '../../event-log/event-log.js';
import { assertReadable, type Event, type Recorded } from '../../event-log/event.js';
import { LogTail } from '../../event-log/log-tail.js';
import { Unavailable } from '../../primitives/problems.js';
import { findAll } from '../../mongo/find-all.js';
import { LatestChanges } from './latest-changes.js';
import { type Key, type Load, Loads } from './loads.js';
import { skipsStream } from '../runner/projection.events.js';
import { type Doc, ReadModel, type Stored } from './read-model.js';

/** The documents that are loaded together, such as one user's. Later events change it in place. */
export type Group<D extends Doc> = ReadonlyMap<D['_id'], Stored<D>>;

type OwnGroup<D extends Doc> = Map<D['_id'], Stored<D>>;

/** MongoDB's documents, once they had every change up to `position`. */
interface Fetched<D extends Doc> {
  docs: Stored<D>[];
  position: Position;
}

/**
 * A read model whose busy documents each node keeps in memory. They are loaded from MongoDB once, and then folded forward
 * from the log by the projection's own `evolve`, so a write neither waits for MongoDB nor costs the next query a load.
 */
export abstract class CachedReadModel<D extends Doc, E extends Event> extends ReadModel<D, E> implements OnModuleInit {
  @Inject(LogTail) private readonly tail!: LogTail;

  protected abstract readonly cacheBytes: number;
  /** The share of loads that a full cache takes in. Below 1, a sweep through old documents leaves the busy ones there. */
  protected readonly admitted: number = 1;
  /** How many of MongoDB's answers a load of several groups may fill before it throws `TooMuchAtOnce`. */
  protected readonly maxAnswers: number = Infinity;
  private cache!: LRUCache<Key, OwnGroup<D>>;
  private readonly loads = new Loads<Fetched<D>, OwnGroup<D>>({
    fetch: (load) => this.fetch(load),
    finish: (load, fetched) => this.admit(load, this.groupsOf(load, fetched)),
  });
  private readonly changes = new LatestChanges<Key>(0);
  /** The generation that the cache was filled from. */
  private filledFrom = 0;

  /** Roughly the bytes that a document takes in memory. */
  protected abstract sizeOf(doc: D): number;

  /** Copies a loaded document's binary fields, since each would keep the whole of MongoDB's answer in the cache. */
  protected detach?(doc: D): void;

  /** The group of a document. By default each is alone in its own. */
  protected keyOf(id: D['_id']): Key {
    return id;
  }

  /** Finds the documents of some groups. */
  protected filterOf(keys: Key[]): mongo.Document {
    return { _id: { $in: keys } };
  }

  onModuleInit(): void {
    this.cache = new LRUCache({ maxSize: this.cacheBytes, sizeCalculation: (group) => this.weigh(group) });
    this.changes.noteAll(this.tail.position);
    const types = new Set<string>(this.types);
    const skips = skipsStream(this.name);
    this.tail.listen((event) => {
      // Memory may have taken an event, or a part of one, that MongoDB now goes on without.
      if (event.stream === skips) this.empty();
      if (!types.has(event.type)) return;
      try {
        this.advance(event as Recorded<E>);
      } catch {
        // The projection will stop on this event and report it. There is no telling which documents it is about.
        this.forgetAll(event.position);
      }
    });
  }

  /** Groups in the order of `keys`. One with no documents is empty. */
  async groups(keys: readonly Key[]): Promise<Group<D>[]> {
    this.noticeRebuild();
    const groups = keys.map((key) => this.cache.get(key));
    if (!groups.includes(undefined)) return groups as Group<D>[];
    const missing = keys.filter((key, index) => !groups[index]);
    const loaded = await this.loads.of(missing, keys.length > 1 ? this.maxAnswers : Infinity);
    return keys.map((key, index) => groups[index] ?? loaded.get(key) ?? new Map());
  }

  async group(key: Key): Promise<Group<D>> {
    this.noticeRebuild();
    return this.cache.get(key) ?? (await this.groups([key]))[0] ?? new Map();
  }

  async find(id: D['_id']): Promise<Stored<D> | undefined> {
    return (await this.group(this.keyOf(id))).get(id);
  }

  async findMany(ids: readonly D['_id'][]): Promise<(Stored<D> | undefined)[]> {
    const groups = await this.groups(ids.map((id) => this.keyOf(id)));
    return ids.map((id, index) => groups[index]?.get(id));
  }

  /** A rebuild is how an operator mends a wrong document, so no copy of one may outlive it. */
  private noticeRebuild(): void {
    const { generation } = this.projector.progressOf(this);
    if (generation === this.filledFrom || generation === 0) return;
    if (this.filledFrom > 0) this.empty();
    this.filledFrom = generation;
  }

  private advance(event: Recorded<E>): void {
    assertReadable(event);
    if (this.removes?.(event)) return this.forgetAll(event.position);
    for (const id of this.idsOf(event)) {
      const key = this.keyOf(id);
      this.changes.note(key, event.position);
      this.loads.noteMissed(key, event);
      // What is new is what is read next, and would otherwise have to wait for MongoDB.
      if (key === id && this.begins.includes(event.type)) this.cache.set(key, new Map());
      const group = this.cache.peek(key);
      // A load then waits for the projection, which stops on this event. Other groups are served as before.
      if (group && !this.stepInGroup(group, event, id)) this.cache.delete(key);
    }
  }

  /** False if the event cannot be applied, which may leave the group half changed. */
  private stepInGroup(group: OwnGroup<D>, event: Recorded<E>, id: D['_id']): boolean {
    let doc;
    try {
      doc = this.step(group.get(id), event, id);
    } catch {
      return false;
    }
    if (doc && !doc.gone) group.set(id, doc);
    else group.delete(id);
    // Groups grow in place, so weigh one again now and then: often enough that each event costs the same.
    const key = this.keyOf(id);
    if (Math.random() * group.size < 1 && this.cache.peek(key) === group) {
      this.cache.delete(key);
      this.cache.set(key, group);
    }
    return true;
  }

  private async fetch({ keys, maxAnswers }: Load): Promise<Fetched<D>> {
    const position = this.changes.latestOf(keys);
    const { name } = (await this.model(position)).collection;
    return { docs: await findAll(this.mongo.database, name, this.filterOf(keys), maxAnswers), position };
  }

  private groupsOf({ keys, missed }: Load, { docs, position }: Fetched<D>): Map<Key, OwnGroup<D>> {
    const groups = new Map<Key, OwnGroup<D>>(keys.map((key) => [key, new Map()]));
    for (const doc of docs) if (!doc.gone) groups.get(this.keyOf(doc._id))?.set(doc._id, doc);
    for (const event of missed.filter((each) => each.position > position) as Recorded<E>[]) {
      for (const id of this.idsOf(event)) {
        const group = groups.get(this.keyOf(id));
        if (group && !this.stepInGroup(group, event, id))
          throw new Unavailable(`The ${this.name} read model is stuck on an event, and needs the operator.`);
      }
    }
    return groups;
  }

  private admit(load: Load, groups: Map<Key, OwnGroup<D>>): Map<Key, OwnGroup<D>> {
    const full = this.cache.calculatedSize > 0.9 * this.cacheBytes;
    if (full && Math.random() >= this.admitted) return groups;
    for (const [key, group] of groups) {
      for (const doc of group.values()) this.detach?.(doc);
      if (this.loads.isCurrent(key, load)) this.cache.set(key, group);
    }
    return groups;
  }

  private empty(): void {
    this.cache.clear();
    this.loads.disownAll();
  }

  private forgetAll(position: Position): void {
    this.empty();
    this.changes.noteAll(position);
  }

  private weigh(group: Group<D>): number {
    let bytes = 256;
    for (const doc of group.values()) bytes += this.sizeOf(doc);
    return Math.ceil(bytes);
  }
}
