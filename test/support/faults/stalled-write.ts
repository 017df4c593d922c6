import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import type { mongo } from 'mongoose';
import type { FaultProxy } from './fault-proxy.js';
import { until } from '../until.js';

/** Call this before connecting. It gives a function that starts a write which the frozen `proxy` leaves half sent. */
export function stalledWrites(proxy: FaultProxy) {
  const sockets: Socket[] = [];
  const note = (message) => sockets.push(message.socket);
  subscribe('net.client.socket', note);
  afterAll(() => void unsubscribe('net.client.socket', note));
  afterEach(() => void proxy.set('open'));

  return async (database: mongo.Db) => {
    const rows = database.collection('rows');
    await until(() => rows.insertOne({}).catch(() => false));
    proxy.set('frozen');
    const failure = rows.insertOne({ bytes: Buffer.alloc(15_000_000) }).catch((error) => error);
    const socket = await until(() => sockets.find((each) => !each.destroyed && each.writableLength > 1_000_000));
    return { socket, failure };
  };
}
