// Makes loopback hosts behave like distant ones: each has a certificate, and every round trip takes time.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';

export const ROUND_TRIP_MS = 150;
/** One for TCP's handshake, and one for that of TLS 1.3. */
const ROUND_TRIPS_TO_CONNECT = 2;

/** The certificate that a product must trust. */
export const authorityFile = (dir: string) => join(dir, 'authority.pem');

/** Gives a function that makes the server of one address. */
export function distantServers(dir: string, serve: RequestListener) {
  const openssl = (command: string) => execFileSync('openssl', command.split(' '), { cwd: dir, stdio: 'pipe' });
  for (const name of ['authority', 'host']) openssl(`ecparam -name prime256v1 -genkey -noout -out ${name}.key`);
  openssl('req -x509 -key authority.key -subj /CN=authority -out authority.pem');
  const key = readFileSync(join(dir, 'host.key'));
  return (address: string) => {
    const cert = openssl(
      `req -x509 -key host.key -CA authority.pem -CAkey authority.key -subj /CN=${address} ` +
        `-addext subjectAltName=IP:${address} -addext basicConstraints=CA:FALSE`,
    );
    const secure = createHttpsServer({ key, cert }, (...call) => setTimeout(serve, ROUND_TRIP_MS, ...call));
    return createServer({ pauseOnConnect: true }, (socket) => {
      socket.on('error', () => socket.destroy());
      setTimeout(() => secure.emit('connection', socket), ROUND_TRIPS_TO_CONNECT * ROUND_TRIP_MS);
    });
  };
}
