// This file must not import mongo.ts, which applies the patch. When both tests fail, delete patch-driver.ts.
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import mongoose from 'mongoose';
import { FaultProxy } from '../../../test/support/faults/fault-proxy.js';
import { Mongod } from '../../../test/support/databases/mongod.js';
import { stalledWrites } from '../../../test/support/faults/stalled-write.js';

const [mongod, proxy] = [new Mongod(), new FaultProxy()];
const stallWrite = stalledWrites(proxy);
let client: mongoose.mongo.MongoClient;

beforeAll(async () => {
  client = new mongoose.mongo.MongoClient(await proxy.before((await mongod.start()).uri()));
});

afterAll(async () => {
  await client.close();
  proxy.close();
  await mongod.destroy();
});

describe('the unpatched driver', () => {
  it('goes on waiting for a closed socket to drain', async () => {
    const { socket } = await stallWrite(client.db());
    await once(socket.destroy(), 'close');
    await nextTurn();
    expect(socket.listenerCount('drain')).toBe(1);
  });

  it("fails a write with the socket's own error, and not with a network error", async () => {
    const { socket, failure } = await stallWrite(client.db());
    const error = new Error('write EPIPE');
    socket.destroy(error);
    expect(await failure).toBe(error);
  });
});
