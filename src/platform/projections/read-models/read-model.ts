import { Inject } from '@nestjs/common';
import mongoose, { type Model, type Schema, type mongo } from 'mongoose';
import type { Position } from '../../event-log/event-log.js';
import type { Event, Recorded } from '../../event-log/event.js';
import { Mongo } from '../../mongo/mongo.js';
import { replaceEach } from '../../mongo/replace-each.js';
import { compareCollections } from './compare-collections.js';
import { Consumer } from '../runner/consumer.js';
import type { Apply } from '../runner/poison.js';
import { Projector } from '../runner/projector.js';
import type { Difference, Replay } from '../verification/replay.js';
import type { Verifiable } from '../verification/verifiable.js';
import { withScratch } from './scratch.js';
import type { Doc, Stored } from './stored.js';

const DUPLICATE_KEY = 11000;
const IF_NEWER = { $cond: [{ $lt: ['$position', '$$own.position'] }, '$$own', '$$ROOT'] };

export type { Doc, Stored };

/** A projection into one MongoDB collection, each of whose documents is a fold over events. */
export abstract class ReadModel<D extends Doc, E extends Event> extends Consumer implements Verifiable {
  @Inject(Mongo) protected readonly mongo!: Mongo;
  @Inject(Projector) protected readonly projector!: Projector;

  abstract override readonly types: readonly E['type'][];
  /** The fields, and the indexes that queries need. */
  protected abstract readonly schema: Schema;
  /** Types that always begin their document, which is then inserted without being looked up. */
  protected readonly begins: readonly E['type'][] = [];

  /** The documents that an event changes. */
  protected abstract idsOf(event: Recorded<E>): D['_id'][];

  /** Pure, but may change `doc` in place. Gives undefined to remove it, or to leave a missing one missing. */
  protected abstract evolve(doc: D | undefined, event: Recorded<E>, id: D['_id']): D | undefined;

  /** For an event that removes documents whose ids it does not list: a filter that finds them. */
  protected removes?(event: Recorded<E>): mongo.Document | undefined;

  /** The model to query, once it has applied the log up to `position`: by default, all that this node has seen. */
  async model(position?: Position): Promise<Model<Stored<D>>> {
    return this.generation(await this.projector.generationWith(this, position));
  }

  generation(generation: number): Model<Stored<D>> {
    return this.mongo.model(`${this.name}_${generation}`, this.schema as Schema<Stored<D>>);
  }

  override async open(generation: number, checkpoint: Position): Promise<Position> {
    const model = this.generation(generation);
    const { name } = model.collection;
    const exists = await this.mongo.database.listCollections({ name }, { nameOnly: true }).hasNext();
    // What was written while MongoDB was being wiped lacks its past, and its positions would keep the replay out.
    if (exists && checkpoint === 0) await this.mongo.database.dropCollection(name);
    await model.createCollection();
    await model.createIndexes();
    return exists ? checkpoint : 0;
  }

  apply(events: Recorded[], generation: number): Promise<void> {
    return this.applyTo(this.mongo.collection(`${this.name}_${generation}`), events);
  }

  async verify(replay: Replay, report: (difference: Difference) => void): Promise<void> {
    const live = this.mongo.collection<Stored<Doc>>(`${this.name}_${replay.generation}`);
    await withScratch(this.mongo, async (scratch) => {
      // `removes` finds documents by them.
      for (const [key] of this.schema.indexes()) await scratch.createIndex(key as mongo.IndexSpecification);
      const apply: Apply = (events) => this.applyTo(scratch, events);
      await compareCollections({ live, scratch, replay, apply, report });
    });
  }

  override async prune(keep: number[]): Promise<void> {
    const pattern = new RegExp(`^${this.name}_(\\d+)$`);
    for (const { name } of await this.mongo.database.listCollections({ name: pattern }, { nameOnly: true }).toArray()) {
      if (keep.includes(Number(pattern.exec(name)?.[1]))) continue;
      await this.mongo.database.dropCollection(name);
      if (name in this.mongo.connection.models) this.mongo.connection.deleteModel(name);
    }
  }

  /** A document after an event. One that already has the event stays as it is. */
  protected step(before: Stored<D> | undefined, event: Recorded<E>, id: D['_id']): Stored<D> | undefined {
    if (before && before.position >= event.position) return before;
    const after = this.evolve(before?.gone ? undefined : before, event, id);
    if (after) return Object.assign(after, { position: event.position });
    return before && !before.gone ? ({ _id: id, position: event.position, gone: true } as Stored<D>) : before;
  }

  private async applyTo(collection: mongo.Collection<Stored<Doc>>, events: Recorded[]): Promise<void> {
    let run: Recorded<E>[] = [];
    for (const event of events as Recorded<E>[]) {
      const filter = this.removes?.(event);
      run.push(event);
      if (!filter) continue;
      await this.fold(collection, run);
      run = [];
      await collection.updateMany(filter, [{ $replaceWith: { _id: '$_id', position: event.position, gone: true } }]);
    }
    await this.fold(collection, run);
  }

  /** Writes absolute states under a guard on their position, so that any replay of any batch is harmless. */
  private async fold(collection: mongo.Collection<Stored<Doc>>, events: Recorded<E>[]): Promise<void> {
    const touched = events.map((event) => ({ event, ids: this.idsOf(event) }));
    const known = new Set(touched.flatMap(({ event, ids }) => (this.begins.includes(event.type) ? [] : ids)));
    const found =
      known.size > 0
        ? await collection.find<Stored<D>>({ _id: { $in: [...known] } }, { promoteBuffers: true }).toArray()
        : [];
    const docs = new Map(found.map((doc) => [doc._id, doc]));
    const stored = new Map(found.map(({ _id, position }) => [_id, position]));
    for (const { event, ids } of touched) {
      for (const id of ids) {
        const doc = this.step(docs.get(id), event, id);
        if (doc) docs.set(id, doc);
      }
    }

    const fresh = [...docs.values()].filter(({ _id }) => !stored.has(_id));
    const changed = [...docs.values()].filter(({ _id, position }) => position > (stored.get(_id) ?? Infinity));
    changed.push(...(await insertOrReturn(collection, fresh)));
    if (changed.length > 0) await collection.bulkWrite(replaceEach(changed, IF_NEWER), { ordered: false });
  }
}

/** An insert is four times as quick as an upsert. Gives back the documents whose id was there already. */
async function insertOrReturn<D extends Stored<Doc>>(
  collection: mongo.Collection<Stored<Doc>>,
  docs: D[],
): Promise<D[]> {
  try {
    if (docs.length > 0) await collection.insertMany(docs, { ordered: false });
    return [];
  } catch (error) {
    const failures = error instanceof mongoose.mongo.MongoBulkWriteError ? [error.writeErrors].flat() : [];
    if (failures.length === 0 || failures.some(({ code }) => code !== DUPLICATE_KEY)) throw error;
    return failures.flatMap(({ index }) => docs[index] ?? []);
  }
}
