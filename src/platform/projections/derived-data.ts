import { randomUUID } from 'node:crypto';
import type { mongo } from 'mongoose';
import type { Position } from '../event-log/event-log.js';
import type { LogIdentity } from '../event-log/log-identity.js';
import type { Mongo } from '../mongo/mongo.js';
import type { Checkpoint } from './runner/checkpoints.js';

/** Feedlog's collections: those named here, `origin`, and a read model's generations. A database may hold others. */
const DERIVED = ['snapshots', 'jobs', 'polls', 'pauses', 'keyUsage', 'checkpoints'];

const ADVICE =
  'Check EVENTSTORE_URL, DATA_DIR and MONGODB_URI. If this is the log that you mean, such as a restored one, start once ' +
  'with `feedlog serve --afresh` (or `npm start -- --afresh`), which builds the read models again from it.';

/** Which log the database was filled from, and a name for the database itself. */
export interface Origin {
  _id: 'log';
  log: string;
  database: string;
}

/** An empty database becomes that of `log`. */
export async function originOf(mongo: Mongo, log: LogIdentity): Promise<Origin> {
  const origins = originsIn(mongo);
  if (log.formerly) await origins.updateOne({ _id: 'log', log: log.formerly }, { $set: { log: log.id } });
  const fresh = { $setOnInsert: { log: log.id, database: randomUUID() } };
  return (await origins.findOneAndUpdate({ _id: 'log' }, fresh, { upsert: true, returnDocument: 'after' })) as Origin;
}

/** Refuses read models that were built from another log, or from more of this one than it now has. */
export async function checkDerivedData(mongo: Mongo, log: LogIdentity, head: () => Promise<Position>): Promise<void> {
  if ((await originOf(mongo, log)).log !== log.id) {
    throw new Error(
      'The read models in MongoDB were built from another event log. Processes that work together need one ' +
        `EventStoreDB, since an embedded log serves one process only. ${ADVICE}`,
    );
  }
  const checkpoints = await mongo.collection<Checkpoint>('checkpoints').find().toArray();
  const end = await head();
  if (checkpoints.some(({ live, next }) => Math.max(live.position, next?.position ?? 0) > end)) {
    throw new Error(`The read models in MongoDB are ahead of the event log, so the log is an older copy. ${ADVICE}`);
  }
}

/** Empties the database of all that Feedlog put there, and makes it that of `log`. */
export async function dropDerivedData(mongo: Mongo, log: LogIdentity): Promise<void> {
  // Meanwhile it is no log's, so that an interrupted run is refused at the next start rather than half believed.
  await originOf(mongo, log);
  await originsIn(mongo).updateOne({ _id: 'log' }, { $set: { log: '' } });
  const consumers = await mongo.collection<Checkpoint>('checkpoints').distinct('name');
  const names = (await mongo.database.listCollections({}, { nameOnly: true }).toArray()).map(({ name }) => name);
  const generations = names.filter((name) => consumers.includes(/^(.+)_\d+$/.exec(name)?.[1] ?? ''));
  for (const name of [...generations, ...DERIVED.filter((each) => names.includes(each))])
    await mongo.database.dropCollection(name);
  await originsIn(mongo).updateOne({ _id: 'log' }, { $set: { log: log.id } });
}

function originsIn(mongo: Mongo): mongo.Collection<Origin> {
  return mongo.collection<Origin>('origin');
}
