import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { Schema } from 'mongoose';
import { Gate } from '../../../test/support/gate.js';
import { Mongod } from '../../../test/support/mongod.js';
import { until } from '../../../test/support/until.js';
import { isOutage, Mongo, UNSYNCED } from './mongo.js';

const [mongod, gate] = [new Mongod(), new Gate()];
const sockets: Socket[] = [];
const note = (message) => sockets.push(message.socket);
let mongo: Mongo;

beforeAll(async () => {
  subscribe('net.client.socket', note);
  mongo = await Mongo.connect(await gate.before((await mongod.start()).uri()));
});

afterAll(async () => {
  unsubscribe('net.client.socket', note);
  await mongo.close();
  gate.close();
  await mongod.destroy();
});

it.each([
  ['closes', undefined],
  ['breaks', new Error('write EPIPE')],
])('fails a write as an outage when its socket %s before it is all sent', async (_, error) => {
  const rows = mongo.collection('rows');
  await until(() => rows.insertOne({}).catch(() => false));
  gate.set('frozen');
  const outcome = rows.insertOne({ bytes: Buffer.alloc(15_000_000) }).catch(isOutage);
  const writing = await until(() => sockets.find((socket) => !socket.destroyed && socket.writableLength > 1_000_000));
  writing.destroy(error);
  gate.set('open');
  expect(await outcome).toBe(true);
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
