import type { Position } from '../event-log/event-log.js';
import type { LogIdentity } from '../event-log/log-identity.js';
import type { Mongo } from '../mongo/mongo.js';
import type { Checkpoint } from './checkpoints.js';

/** Feedlog's collections: those named here, and a read model's generations. A database may hold others. */
const DERIVED = /^(origin|checkpoints|snapshots|jobs|polls)$/;

const ADVICE =
  'Check EVENTSTORE_URL, DATA_DIR and MONGODB_URI. If this is the log that you mean, such as a restored one, start once ' +
  'with `feedlog serve --afresh` (or `npm start -- --afresh`), which builds the read models again from it.';

/** Refuses read models that were built from another log, or from more of this one than it now has. */
export async function checkDerivedData(mongo: Mongo, log: LogIdentity, head: () => Promise<Position>): Promise<void> {
  const origin = await mongo
    .collection<{ _id: string; log: string }>('origin')
    .findOneAndUpdate({ _id: 'log' }, { $setOnInsert: { log: log.id } }, { upsert: true, returnDocument: 'after' });
  if (origin?.log !== log.id)
    throw new Error(`The read models in MongoDB were built from another event log. ${ADVICE}`);

  const checkpoints = await mongo.collection<Checkpoint>('checkpoints').find().toArray();
  const end = await head();
  if (checkpoints.some(({ live }) => live.position > end)) {
    throw new Error(`The read models in MongoDB are ahead of the event log, so the log is an older copy. ${ADVICE}`);
  }
}

export async function dropDerivedData(mongo: Mongo): Promise<void> {
  const consumers = await mongo.collection<Checkpoint>('checkpoints').distinct('name');
  const names = (await mongo.database.listCollections({}, { nameOnly: true }).toArray()).map(({ name }) => name);
  const generations = names.filter((name) => consumers.includes(name.replace(/_\d+$/, '')) && /_\d+$/.test(name));
  // `origin` goes last, so that an interrupted run is refused at the next start rather than half believed.
  const fixed = names
    .filter((name) => DERIVED.test(name))
    .sort((a, b) => Number(a === 'origin') - Number(b === 'origin'));
  for (const name of [...generations, ...fixed]) await mongo.database.dropCollection(name);
}
