import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { Schema } from 'mongoose';
import { Gate } from '../../../test/support/gate.js';
import { Mongod } from '../../../test/support/mongod.js';
import { until } from '../../../test/support/until.js';
import { findAll, TooMuchAtOnce } from './find-all.js';
import { isOutage, Mongo, UNSYNCED } from './mongo.js';
import { replaceEach } from './replace-each.js';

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

it('replaces each document by its own, whatever that holds, and however large or repeated', async () => {
  const rows = mongo.collection<{ _id: string }>('replaced');
  await until(() => rows.insertMany(['$a', 'b', 'c', 'd', 'e'].map((_id) => ({ _id, old: true }))).catch(() => false));
  const owns = [
    { _id: '$a', text: '$old', nested: { 'a.b': [{ $add: [1, 2] }] } },
    { _id: 'b', text: 'first' },
    { _id: 'b', text: 'second' },
    { _id: 'c', text: 'c'.repeat(16_000_000) },
    { _id: 'd', text: 'd'.repeat(1_000_000) },
  ];
  await rows.bulkWrite(replaceEach([...owns, { _id: 'missing' }], { $mergeObjects: ['$$own'] }));
  expect(await rows.find().toArray()).toEqual([...owns.toSpliced(1, 1), { _id: 'e', old: true }]);
});

it('finds documents that fill several answers, or gives up at the bound and leaves no cursor', async () => {
  const rows = mongo.collection<{ _id: number }>('large');
  for (const _id of [1, 2, 3]) await rows.insertOne({ _id, bytes: Buffer.alloc(9_000_000, _id) });
  const found = await findAll<{ bytes: Buffer }>(mongo.database, 'large', {}, 3);
  expect(found.map(({ bytes }) => bytes.at(-1))).toEqual([1, 2, 3]);
  await expect(findAll(mongo.database, 'large', {}, 2)).rejects.toThrow(TooMuchAtOnce);
  expect(Number((await mongo.database.admin().serverStatus()).metrics.cursor.open.total)).toBe(0);
});
