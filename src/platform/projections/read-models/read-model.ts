import { Inject } from '@nestjs/common';
import mongoose, { type AnyBulkWriteOperation, type Model, type Schema, type mongo } from 'mongoose';
import type { Position } from '../../event-log/event-log.js';
import type { Event, Recorded } from '../../event-log/event.js';
import { Mongo } from '../../mongo/mongo.js';
import { compareCollections } from './compare-collections.js';
import { Consumer } from '../runner/consumer.js';
import type { Apply } from '../runner/apply-page.js';
import { Projector } from '../runner/projector.js';
import type { Difference, Replay } from '../verification/replay.js';
import type { Verifiable } from '../verification/verifiable.js';
import { scratchName, withScratch } from './scratch.js';
import type { Doc, Stored, StoredModel } from './stored.js';

const DUPLICATE_KEY = 11000;

export type { Doc, Stored };

/** A projection into one MongoDB collection, each of whose documents is a fold over events. */
export abstract class ReadModel<D extends Doc, E extends Event> extends Consumer implements Verifiable {
  @Inject(Mongo) protected readonly mongo!: Mongo;
  @Inject(Projector) protected readonly projector!: Projector;

  abstract override readonly types: readonly E['type'][];
  /** The fields, and the indexes that queries need. */
  protected abstract readonly schema: Schema<D>;
  /** The types of event that always create their document, which is then inserted without being looked up. */
  protected readonly begins: readonly E['type'][] = [];
  private storedSchema?: Schema;

  /** The documents that an event changes. */
  protected abstract idsOf(event: Recorded<E>): D['_id'][];

  /** For an event that also changes existing documents whose ids it cannot list: what those ids begin with. */
  protected prefixOf?(event: Recorded<E>): string | undefined;

  /** Pure, but may change `doc` in place. Returns undefined to remove the document, or to leave a missing one missing. */
  protected abstract evolve(doc: D | undefined, event: Recorded<E>, id: D['_id']): D | undefined;

  /** For an event that removes documents whose ids it does not list: a filter that finds them. */
  protected removes?(event: Recorded<E>): mongo.Document | undefined;

  /** The model to query, once it has applied the log up to `position`: by default, all that this node has seen. */
  async model(position?: Position): Promise<Model<Stored<D>>> {
    return this.generation(await this.projector.generationWith(this, position));
  }

  generation(generation: number): Model<Stored<D>> {
    return this.modelOf(`${this.name}_${generation}`) as unknown as Model<Stored<D>>;
  }

  override async open(generation: number, checkpoint: Position): Promise<Position> {
    const model = this.generation(generation);
    const { name } = model.collection;
    const exists = (await this.mongo.collectionNames()).includes(name);
    // Documents written while MongoDB was being wiped are incomplete, and their positions would block the replay.
    if (exists && checkpoint === 0) await this.mongo.database.dropCollection(name);
    await model.createCollection();
    await model.createIndexes();
    return exists ? checkpoint : 0;
  }

  apply(events: Recorded[], generation: number): Promise<void> {
    return this.applyTo(this.modelOf(`${this.name}_${generation}`), events);
  }

  async verify(replay: Replay, report: (difference: Difference) => void): Promise<void> {
    const live = this.modelOf(`${this.name}_${replay.generation}`);
    const scratch = this.modelOf(scratchName());
    await withScratch(this.mongo, scratch, () => {
      const apply: Apply = (events) => this.applyTo(scratch, events);
      return compareCollections({ live, scratch, replay, apply, report });
    });
  }

  override async prune(keep: number[]): Promise<void> {
    const pattern = new RegExp(`^${this.name}_(\\d+)$`);
    for (const name of await this.mongo.collectionNames()) {
      const generation = pattern.exec(name)?.[1];
      if (generation && !keep.includes(Number(generation))) await this.mongo.drop(name);
    }
  }

  /** A document after an event. One that already has the event stays as it is. */
  protected step(before: Stored<D> | undefined, event: Recorded<E>, id: D['_id']): Stored<D> | undefined {
    if (before && before.position >= event.position) return before;
    const after = this.evolve(before?.gone ? undefined : before, event, id);
    if (after) return Object.assign(after, { position: event.position });
    return before && !before.gone ? ({ _id: id, position: event.position, gone: true } as Stored<D>) : before;
  }

  /** The documents that an event changes, given the ids that exist. */
  protected changedBy(event: Recorded<E>, existing: Iterable<D['_id']>, listed = this.idsOf(event)): D['_id'][] {
    const prefix = this.prefixOf?.(event);
    if (prefix === undefined) return listed;
    const ids = new Set(listed);
    for (const id of existing) if (String(id).startsWith(prefix)) ids.add(id);
    return [...ids];
  }

  private modelOf(collection: string): StoredModel {
    this.storedSchema ??= (this.schema as Schema).clone().add({ position: Number, gone: Boolean });
    return this.mongo.model(collection, this.storedSchema as Schema<Stored<Doc>>);
  }

  private async applyTo(model: StoredModel, events: Recorded[]): Promise<void> {
    let pending: Recorded<E>[] = [];
    for (const event of events as Recorded<E>[]) {
      const filter = this.removes?.(event);
      pending.push(event);
      if (!filter) continue;
      await this.fold(model, pending);
      pending = [];
      await model.updateMany(filter, [{ $replaceWith: { _id: '$_id', position: event.position, gone: true } }]);
    }
    await this.fold(model, pending);
  }

  /** Writes whole documents, and only over older ones, so that applying any batch again is harmless. */
  private async fold(model: StoredModel, events: Recorded<E>[]): Promise<void> {
    const touched = events.map((event) => ({ event, ids: this.idsOf(event) }));
    const known = new Set(touched.flatMap(({ event, ids }) => (this.begins.includes(event.type) ? [] : ids)));
    const prefixes = new Set(events.flatMap((event) => this.prefixOf?.(event) ?? []));
    const filters = [...prefixes].map((prefix): mongo.Document => ({ _id: { $gte: prefix, $lt: `${prefix}\uffff` } }));
    if (known.size > 0) filters.push({ _id: { $in: [...known] } });
    const found = filters.length > 0 ? await model.find({ $or: filters }).lean<Stored<D>[]>() : [];
    const docs = new Map(found.map((doc) => [doc._id, doc]));
    const storedAt = new Map(found.map(({ _id, position }) => [_id, position]));
    for (const { event, ids } of touched) {
      for (const id of this.changedBy(event, docs.keys(), ids)) {
        const doc = this.step(docs.get(id), event, id);
        if (doc) docs.set(id, doc);
      }
    }

    const created = [...docs.values()].filter(({ _id }) => !storedAt.has(_id));
    const changed = [...docs.values()].filter(({ _id, position }) => position > (storedAt.get(_id) ?? Infinity));
    changed.push(...(await insertNew(model, created)));
    await model.bulkWrite(changed.map(replaceIfOlder), { ordered: false, throwOnValidationError: true });
  }
}

/** Inserts documents, which is four times as fast as upserting them. Returns those whose id already exists. */
async function insertNew<D extends Stored<Doc>>(model: StoredModel, docs: D[]): Promise<D[]> {
  try {
    await model.insertMany(docs, { ordered: false, lean: true });
    return [];
  } catch (error) {
    const failures = error instanceof mongoose.mongo.MongoBulkWriteError ? [error.writeErrors].flat() : [];
    if (failures.length === 0 || failures.some(({ code }) => code !== DUPLICATE_KEY)) throw error;
    return failures.flatMap(({ index }) => docs[index] ?? []);
  }
}

/** Unlike `replaceOne`, a pipeline is not cast by mongoose, so MongoDB holds exactly the document that a cache does. */
function replaceIfOlder(doc: Stored<Doc>): AnyBulkWriteOperation<Stored<Doc>> {
  const filter = { _id: doc._id, position: { $lt: doc.position } };
  return { updateOne: { filter, update: [{ $replaceWith: { $literal: doc } }] } };
}
