import { Inject, type OnModuleInit } from '@nestjs/common';
import DataLoader from 'dataloader';
import { LRUCache } from 'lru-cache';
import type { mongo } from 'mongoose';
import sift from 'sift';
import { assertReadable, type Event, type Recorded } from '../../event-log/event.js';
import { LogTail } from '../../event-log/log-tail.js';
import { Unavailable } from '../../primitives/problems.js';
import { skipsStream } from '../runner/projection.events.js';
import { findWithin } from './find-within.js';
import { LatestChanges } from './latest-changes.js';
import { type Doc, ReadModel, type Stored } from './read-model.js';

type Key = string | number;

/** How many loaded groups a cache that resists scans remembers. */
const REMEMBERED_LOADS = 4096;

/** The documents that are loaded and cached together, such as one user's. Later events change a group in place. */
export type Group<D extends Doc> = ReadonlyMap<D['_id'], Stored<D>>;

type MutableGroup<D extends Doc> = Map<D['_id'], Stored<D>>;

/** A read from MongoDB that is under way, with the events that its result may lack. */
interface Load<D extends Doc> {
  groups: Map<Key, MutableGroup<D>>;
  missed: Set<Recorded>;
}

/**
 * A read model whose busy documents each node keeps in memory. They are loaded from MongoDB once, and then updated from
 * the log by the projection's own `evolve`, so a write neither waits for MongoDB nor costs the next query a load.
 */
export abstract class CachedReadModel<D extends Doc, E extends Event> extends ReadModel<D, E> implements OnModuleInit {
  @Inject(LogTail) private readonly tail!: LogTail;

  protected abstract readonly cacheBytes: number;
  /** If set, a full cache keeps only a group that is loaded twice in a short time, so that a scan evicts no busy ones. */
  protected readonly resistsScans: boolean = false;
  /** A load of several groups throws `TooMuchAtOnce` beyond this. A query for a single group always gets it. */
  protected readonly maxLoadBytes: number = Infinity;
  private cache!: LRUCache<Key, MutableGroup<D>>;
  private readonly loaders = { one: this.newLoader('one'), many: this.newLoader('many') };
  private readonly loads = new Set<Load<D>>();
  private readonly changes = new LatestChanges<Key>(0);
  private readonly loadedOnce = new Set<Key>();
  private cachedGeneration = 0;
  private clearings = 0;

  /** Roughly the bytes that a document takes in memory. */
  protected abstract sizeOf(doc: D): number;

  /** Copies a loaded document's binary fields, which are views that would keep MongoDB's whole reply in memory. */
  protected detach?(doc: D): void;

  /** Called when an event has changed or removed a document of a group in memory. */
  protected changed?(group: Group<D>, id: D['_id']): void;

  /** For an event before which a group has no documents: its key. The group is then cached without a load. */
  protected beginsGroup?(event: Recorded<E>): Key | undefined;

  /** Whether an event begins a document that is likely to be read next, and so is cached without a load. */
  protected isReadSoon(event: Recorded<E>): boolean {
    return this.begins.includes(event.type);
  }

  /** The key of a document's group, or of the documents that `prefixOf` names. By default each is a group of its own. */
  protected keyOf(id: D['_id']): Key {
    return id;
  }

  /** The filter for the documents of some groups. */
  protected filterOf(keys: Key[]): mongo.Document {
    return { _id: { $in: keys } };
  }

  onModuleInit(): void {
    this.cache = new LRUCache({ maxSize: this.cacheBytes, sizeCalculation: (group) => this.sizeOfGroup(group) });
    this.changes.noteAll(this.tail.position);
    const types = new Set<string>(this.types);
    const skips = skipsStream(this.name);
    this.tail.listen((event) => {
      // The cache may have applied an event that the operator has now told the projection to skip.
      if (event.stream === skips) this.clear();
      if (!types.has(event.type)) return;
      try {
        this.applyToCache(event as Recorded<E>);
      } catch {
        // The projection will stop on this event and report it. Any document may be affected.
        this.clear();
        this.changes.noteAll(event.position);
      }
    });
  }

  /** Groups in the order of `keys`. One with no documents is empty. */
  async groups(keys: readonly Key[]): Promise<Group<D>[]> {
    this.clearIfRebuilt();
    const cached = keys.map((key) => this.cache.get(key));
    if (cached.every((group) => group !== undefined)) return cached;
    const loader = keys.length > 1 ? this.loaders.many : this.loaders.one;
    return Promise.all(keys.map(async (key, index) => cached[index] ?? loader.load(key)));
  }

  async group(key: Key): Promise<Group<D>> {
    this.clearIfRebuilt();
    return this.cache.get(key) ?? this.loaders.one.load(key);
  }

  async find(id: D['_id']): Promise<Stored<D> | undefined> {
    return (await this.group(this.keyOf(id))).get(id);
  }

  async findMany(ids: readonly D['_id'][]): Promise<(Stored<D> | undefined)[]> {
    const groups = await this.groups(ids.map((id) => this.keyOf(id)));
    return ids.map((id, index) => groups[index]?.get(id));
  }

  /** Changes whenever documents may have changed without an event, as in a rebuild. What was derived from them is then outdated. */
  cacheEpoch(): number {
    this.clearIfRebuilt();
    return this.clearings;
  }

  /**
   * The misses of one turn of the event loop share a load. A query for one group also joins a load that is under way.
   * Queries for many do not: V8 keeps what is deleted from a long-lived `Map` or `Set` until its next full collection.
   */
  private newLoader(groupsAsked: 'one' | 'many'): DataLoader<Key, Group<D>> {
    const loader: DataLoader<Key, Group<D>> = new DataLoader(
      async (keys) => {
        const groups = new Map<Key, MutableGroup<D>>(keys.map((key) => [key, new Map()]));
        const load = { groups, missed: new Set(this.pendingRemovals()) };
        this.loads.add(load);
        try {
          const position = this.changes.latestOf(keys);
          const model = await this.model(position);
          const maxBytes = groupsAsked === 'one' ? Infinity : this.maxLoadBytes;
          const docs = await findWithin(model, this.filterOf([...groups.keys()]), maxBytes, (doc) =>
            doc.gone ? 0 : this.sizeOf(doc),
          );
          // Nothing is awaited from here on, so no event can fall between the load and the cache.
          for (const doc of docs) if (!doc.gone) groups.get(this.keyOf(doc._id))?.set(doc._id, doc);
          for (const event of load.missed)
            if (event.position > position) this.applyMissed(groups, event as Recorded<E>);
          if (this.loads.has(load)) this.admit(groups);
          return keys.map((key) => groups.get(key) ?? new Map());
        } finally {
          this.loads.delete(load);
          groups.clear();
          for (const key of keys) loader.clear(key);
        }
      },
      { batchScheduleFn: setImmediate, cache: groupsAsked === 'one' },
    );
    return loader;
  }

  private pendingRemovals(): Recorded[] {
    return this.changes.removalsAfter(this.projector.progressOf(this).applied.value);
  }

  private applyMissed(groups: Map<Key, MutableGroup<D>>, event: Recorded<E>): void {
    for (const [key, listed] of this.idsByGroup(event)) {
      const group = groups.get(key);
      if (group && !this.applyToGroup(group, event, listed))
        throw new Unavailable(`The ${this.name} read model is stuck on an event, and needs the operator.`);
    }
    const filter = this.removes?.(event);
    if (filter) this.removeMatching(groups.values(), filter, event);
  }

  /** The groups that an event changes, each with the ids that the event lists. */
  private idsByGroup(event: Recorded<E>): Map<Key, D['_id'][]> {
    const prefix = this.prefixOf?.(event);
    const byGroup = new Map<Key, D['_id'][]>(prefix === undefined ? [] : [[this.keyOf(prefix), []]]);
    for (const id of this.idsOf(event)) {
      const key = this.keyOf(id);
      if (!byGroup.get(key)?.push(id)) byGroup.set(key, [id]);
    }
    return byGroup;
  }

  private admit(groups: Map<Key, MutableGroup<D>>): void {
    const isSelective = this.resistsScans && this.cache.calculatedSize > 0.9 * this.cacheBytes;
    if (this.loadedOnce.size > REMEMBERED_LOADS) this.loadedOnce.clear();
    for (const [key, group] of groups) {
      if (isSelective && !this.loadedOnce.delete(key)) {
        this.loadedOnce.add(key);
        continue;
      }
      for (const doc of group.values()) this.detach?.(doc);
      this.cache.set(key, group);
    }
  }

  private applyToCache(event: Recorded<E>): void {
    assertReadable(event);
    const begun = this.beginsGroup?.(event);
    if (begun !== undefined) this.cache.set(begun, new Map());
    for (const [key, listed] of this.idsByGroup(event)) {
      this.changes.note(key, event.position);
      for (const { groups, missed } of this.loads) if (groups.has(key)) missed.add(event);
      // A read of a new document would otherwise wait for MongoDB.
      if (key === listed[0] && this.isReadSoon(event)) this.cache.set(key, new Map());
      const group = this.cache.peek(key);
      if (!group) continue;
      // If the event fails, the group's next load waits for the projection, which stops on it too.
      if (!this.applyToGroup(group, event, listed)) this.cache.delete(key);
      // Groups grow in place. Measuring one about every `size` events keeps the cost of an event constant.
      else if (Math.random() * group.size < Math.max(1, listed.length)) {
        this.cache.delete(key);
        this.cache.set(key, group);
      }
    }
    const filter = this.removes?.(event);
    if (!filter) return;
    this.removeMatching(this.cache.values(), filter, event);
    this.changes.noteRemoval(event, this.projector.progressOf(this).applied.value);
    for (const { missed } of this.loads) missed.add(event);
  }

  /** False if the event cannot be applied, which may leave the group half changed. */
  private applyToGroup(group: MutableGroup<D>, event: Recorded<E>, listed: D['_id'][]): boolean {
    try {
      for (const id of this.changedBy(event, group.keys(), listed)) {
        const doc = this.step(group.get(id), event, id);
        if (doc && !doc.gone) group.set(id, doc);
        else group.delete(id);
        this.changed?.(group, id);
      }
      return true;
    } catch {
      return false;
    }
  }

  /** An operator rebuilds to correct wrong documents, so no cached document may outlive its generation. */
  private clearIfRebuilt(): void {
    const { generation } = this.projector.progressOf(this);
    if (generation === this.cachedGeneration || generation === 0) return;
    if (this.cachedGeneration > 0) this.clear();
    this.cachedGeneration = generation;
  }

  /** Loads under way still answer the queries that wait for them, but are neither cached nor shared with later ones. */
  private clear(): void {
    this.clearings++;
    this.cache.clear();
    this.loads.clear();
    this.loaders.one.clearAll();
  }

  private sizeOfGroup(group: Group<D>): number {
    let bytes = 256;
    for (const doc of group.values()) bytes += this.sizeOf(doc);
    // A group that is larger than the cache would otherwise be loaded for every query.
    return Math.ceil(Math.min(bytes, this.cacheBytes / 2));
  }

  private removeMatching(groups: Iterable<MutableGroup<D>>, filter: mongo.Document, { position }: Recorded): void {
    const matches = sift.default(filter);
    for (const group of groups) {
      for (const doc of group.values()) {
        if (doc.position >= position || !matches(doc)) continue;
        group.delete(doc._id);
        this.changed?.(group, doc._id);
      }
    }
  }
}
