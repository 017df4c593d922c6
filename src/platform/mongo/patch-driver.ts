import { createRequire } from 'node:module';
import type { Socket } from 'node:net';

interface DriverConnection {
  socket: Socket;
  closed: boolean;
  cleanup: (this: DriverConnection, error: Error) => void;
}

/**
 * The driver (7.10) waits for a socket to drain, or to fail. If it closes instead, as when mongod dies or stalls, that
 * operation never ends, whatever the timeouts, and if it fails the error is a bare EPIPE. This gives both the
 * connection's own error, as a read would get.
 */
export function patchDriver(): void {
  const fromMongoose = createRequire(createRequire(import.meta.url).resolve('mongoose'));
  const { Connection } = fromMongoose('mongodb/lib/cmap/connection.js') as {
    Connection: { prototype: DriverConnection };
  };
  const { cleanup } = Connection.prototype;
  Connection.prototype.cleanup = function (error) {
    // The connection hears the error too, and comes back here.
    if (this.closed) return;
    cleanup.call(this, error);
    if (this.socket.listenerCount('drain') > 0) this.socket.emit('error', error);
  };
}
