import { readdirSync } from 'node:fs';
import type { mongo } from 'mongoose';
import type { Feedlog } from '../feedlog.js';
import { built, openLog } from '../databases/logs.js';

class Crash extends Error {}

/** One batch of a replay. A crash lets only the writes with a true in `written` through, and loses the checkpoint. */
export interface Batch {
  size: number;
  crash: { written: boolean[] } | null;
}

/** An instance of every read model that the build has, outside any server. */
export async function readModels() {
  const { ReadModel } = await built('platform/projections/read-models/read-model.js');
  const files = readdirSync(new URL('../../../dist', import.meta.url), { recursive: true }) as string[];
  const exported = [];
  for (const file of files.filter((each) => each.endsWith('.projection.js')))
    exported.push(...Object.values(await built(file)));
  return exported.filter((Model) => Model?.prototype instanceof ReadModel).map((Model) => new Model());
}

export async function eventsOf({ environment }: Feedlog) {
  const { EventCodec } = await built('platform/event-log/event-codec.js');
  const { EventStore } = await built('platform/event-log/event-store.js');
  const log = await openLog(environment);
  const store = new EventStore(log, new EventCodec((await built('event-kinds.js')).EVENT_KINDS));
  try {
    const events = [];
    for (let after = 0; ;) {
      const page = await store.readAll(after);
      if (page.position === after) return events;
      events.push(...page.events);
      after = page.position;
    }
  } finally {
    await log.close();
  }
}

/** The documents that answers are made from: no tombstones, and no positions, which an erased stream changes. */
export function documentsOf(collection: mongo.Collection) {
  const options = { sort: { _id: 1 }, projection: { position: 0 }, promoteBuffers: true } as const;
  return collection.find({ gone: { $exists: false } }, options).toArray();
}

/** Fills a collection anew in `batches`, which repeat, without their crashes, until the events are used up. */
export async function replay(model, events, batches: Batch[], mongo) {
  const collection = mongo.database.collection(`test.${model.name}`);
  await collection.deleteMany({});
  const wanted = events.filter(({ type }) => model.types.includes(type));
  for (let [done, turn] = [0, 0]; done < wanted.length; turn++) {
    const { size, crash } = batches[turn % batches.length]!;
    const crashes = crash && turn < batches.length;
    model.mongo = {
      model(_, schema) {
        const real = mongo.model(collection.collectionName, schema);
        return crashes ? crashing(real, crash.written) : real;
      },
    };
    await model.apply(JSON.parse(JSON.stringify(wanted.slice(done, done + size))), 0).catch((error) => {
      if (!(error instanceof Crash)) throw error;
    });
    if (!crashes) done += size;
  }
  return documentsOf(collection);
}

/** Bulk writes are unordered, so any part of one may have been done. */
function crashing(model, written: boolean[]) {
  let count = 0;
  const partial = (method: 'insertMany' | 'bulkWrite') => async (writes, options) => {
    const done = writes.filter(() => written[count++] ?? true);
    if (done.length === writes.length) return model[method](writes, options);
    if (done.length > 0) await model[method](done, options).catch((error) => expect(error.code).toBe(11000));
    throw new Crash();
  };
  return {
    find: (filter) => model.find(filter),
    updateMany: (filter, update) => model.updateMany(filter, update),
    insertMany: partial('insertMany'),
    bulkWrite: partial('bulkWrite'),
  };
}
