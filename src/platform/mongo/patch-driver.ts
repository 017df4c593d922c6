import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { logger } from '../telemetry/logger.js';

/** The releases of the driver whose private `Connection` class this patch was checked against. */
const CHECKED_VERSIONS = /^7\.10\./;

interface DriverConnection {
  socket: Socket;
  closed: boolean;
  cleanup: (this: DriverConnection, error: Error) => void;
}

/**
 * During a large write, the driver waits for the socket to drain or to fail. If the socket closes instead, as when mongod
 * dies, the write never ends, and if it fails, the error is a bare EPIPE. The patch gives both a network error at once.
 * `timeoutMS` would end only the first case, and only after the longest time that any operation is allowed.
 * patch-driver.spec.ts fails when the driver no longer needs this.
 */
export function patchDriver(): void {
  const fromMongoose = createRequire(createRequire(import.meta.url).resolve('mongoose'));
  const { version } = fromMongoose('mongodb/package.json') as { version: string };
  if (!CHECKED_VERSIONS.test(version)) {
    logger.warn({ version }, 'This MongoDB driver is untested: a write may hang if mongod dies. Run `npm ci`');
    return;
  }
  const { Connection } = fromMongoose('mongodb/lib/cmap/connection.js') as {
    Connection: { prototype: DriverConnection };
  };
  const { cleanup } = Connection.prototype;
  Connection.prototype.cleanup = function (error) {
    // The connection listens for the error below too, and calls `cleanup` again.
    if (this.closed) return;
    cleanup.call(this, error);
    if (this.socket.listenerCount('drain') > 0) this.socket.emit('error', error);
  };
}
