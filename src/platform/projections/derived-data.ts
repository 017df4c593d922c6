import { randomUUID } from 'node:crypto';
import { type Model, Schema } from 'mongoose';
import type { Position } from '../event-log/event-log.js';
import type { LogIdentity } from '../event-log/log-identity.js';
import type { Mongo } from '../mongo/mongo.js';
import { checkpointModel } from './runner/checkpoints.js';

/** Feedlog's collections: those named here, `origin`, and a read model's generations. A database may hold others. */
const DERIVED = [
  'snapshots',
  'jobs',
  'task-owners',
  'polls',
  'enclosures',
  'held-revisions',
  'hub-subscriptions',
  'icons',
  'pauses',
  'keyUsage',
  'purges',
  'checkpoints',
];

const ADVICE =
  'Check EVENTSTORE_URL, DATA_DIR and MONGODB_URI. If this is the log that you mean, such as a restored one, start once ' +
  'with `feedlog serve --afresh` (or `npm start -- --afresh`), which builds the read models again from it.';

/** Which log the database was filled from, and a name for the database itself. */
export interface Origin {
  _id: 'log';
  log: string;
  database: string;
}

const originSchema = new Schema<Origin>({ _id: String, log: String, database: String });

/** Reads the origin. An empty database is first assigned to `log`. */
export async function originOf(mongo: Mongo, log: LogIdentity): Promise<Origin> {
  const origins = originsIn(mongo);
  if (log.formerly) await origins.updateOne({ _id: 'log', log: log.formerly }, { $set: { log: log.id } });
  const fresh = { $setOnInsert: { log: log.id, database: randomUUID() } };
  return origins.findOneAndUpdate({ _id: 'log' }, fresh, { upsert: true, returnDocument: 'after' }).lean().orFail();
}

/** Refuses read models that were built from another log, or from more of this one than it now has. */
export async function checkDerivedData(mongo: Mongo, log: LogIdentity, head: () => Promise<Position>): Promise<void> {
  if ((await originOf(mongo, log)).log !== log.id) {
    throw new Error(
      'The read models in MongoDB were built from another event log. Processes that work together need one ' +
        `EventStoreDB, since an embedded log serves one process only. ${ADVICE}`,
    );
  }
  const checkpoints = await checkpointModel(mongo).find().lean();
  const end = await head();
  if (checkpoints.some(({ live, next }) => Math.max(live.position, next?.position ?? 0) > end)) {
    throw new Error(`The read models in MongoDB are ahead of the event log, so the log is an older copy. ${ADVICE}`);
  }
}

/** Drops all of Feedlog's collections, and assigns the database to `log`. */
export async function dropDerivedData(mongo: Mongo, log: LogIdentity): Promise<void> {
  // The database belongs to no log meanwhile, so that the next start refuses what an interrupted run leaves.
  await originOf(mongo, log);
  await originsIn(mongo).updateOne({ _id: 'log' }, { $set: { log: '' } });
  const consumers = await checkpointModel(mongo).distinct('name');
  const names = await mongo.collectionNames();
  const generations = names.filter((name) => consumers.includes(/^(.+)_\d+$/.exec(name)?.[1] ?? ''));
  for (const name of [...generations, ...DERIVED.filter((each) => names.includes(each))]) await mongo.drop(name);
  await originsIn(mongo).updateOne({ _id: 'log' }, { $set: { log: log.id } });
}

function originsIn(mongo: Mongo): Model<Origin> {
  return mongo.model('origin', originSchema);
}
