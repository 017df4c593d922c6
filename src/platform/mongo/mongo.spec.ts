import { Schema } from 'mongoose';
import { FaultProxy } from '../../../test/support/faults/fault-proxy.js';
import { Mongod } from '../../../test/support/databases/mongod.js';
import { stalledWrites } from '../../../test/support/faults/stalled-write.js';
import { until } from '../../../test/support/until.js';
import { isOutage, Mongo, UNSYNCED } from './mongo.js';

const [mongod, proxy] = [new Mongod(), new FaultProxy()];
const stallWrite = stalledWrites(proxy);
let mongo: Mongo;

beforeAll(async () => {
  mongo = await Mongo.connect(await proxy.before((await mongod.start()).uri()));
});

afterAll(async () => {
  await mongo.close();
  proxy.close();
  await mongod.destroy();
});

it.each([
  ['closes', undefined],
  ['breaks', new Error('write EPIPE')],
])('fails a write as an outage when its socket %s before it is all sent', async (_, error) => {
  const { socket, failure } = await stallWrite(mongo.database);
  socket.destroy(error);
  proxy.set('open');
  expect(isOutage(await failure)).toBe(true);
});

it('acknowledges a write only once the journal has it', async () => {
  const pauseJournal = (mode: string) =>
    mongo.database.admin().command({ configureFailPoint: 'pauseJournalFlusherBeforeFlush', mode });
  const rows = mongo.model('journalled', new Schema({ _id: String }));
  await until(() => rows.insertOne({ _id: 'first' }).catch(() => false));
  await pauseJournal('alwaysOn');
  const order: string[] = [];
  const writing = rows.insertMany([{ _id: 'second' }]).then(() => order.push('acknowledged'));
  await until(() => rows.findOne({ _id: 'second' }));
  await rows.updateOne({ _id: 'third' }, { $set: { _id: 'third' } }, { upsert: true, ...UNSYNCED });
  order.push('journal resumed');
  await pauseJournal('off');
  await writing;
  expect(order).toEqual(['journal resumed', 'acknowledged']);
});
