import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import which from 'which';
import { Feedlog } from '../support/feedlog.js';
import { posts, rss } from '../support/publisher.js';

const OPENSSL = which.sync('openssl', { nothrow: true });

(OPENSSL ? describe : describe.skip)(OPENSSL ? 'https' : 'https (skipped: openssl is not on PATH)', () => {
  const feedlog = new Feedlog();
  const file = (name: string) => join(feedlog.dataDir, name);
  const servers: ReturnType<typeof createServer>[] = [];

  function certify(name: string) {
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    const files = ['-keyout', file(`${name}.key`), '-out', file(`${name}.pem`)];
    execFileSync(OPENSSL!, [...request.split(' '), ...files], { stdio: 'ignore' });
  }

  async function publisher(name: string, connection = 'keep-alive') {
    const handshakes: { name: unknown; resumed: boolean }[] = [];
    const keys = { key: readFileSync(file(`${name}.key`)), cert: readFileSync(file(`${name}.pem`)) };
    const server = createServer(keys, (_, response) => response.writeHead(200, { connection }).end(rss(posts(1, 2))));
    server.on('secureConnection', (socket: TLSSocket) =>
      handshakes.push({ name: socket.servername, resumed: socket.isSessionReused() }),
    );
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { port: (server.address() as AddressInfo).port, handshakes };
  }

  beforeAll(() => {
    ['trusted', 'unknown'].forEach(certify);
    feedlog.settings.NODE_EXTRA_CA_CERTS = file('trusted.pem');
    return feedlog.start();
  });

  afterAll(() => {
    for (const server of servers) server.close().closeAllConnections();
    return feedlog.destroy();
  });

  it.each([
    ['keeps the connection', 'keep-alive', [false]],
    ['resumes the session', 'close', [false, true]],
  ])('names the host, and %s', async (_, connection, resumed) => {
    const [user, { port, handshakes }] = [await feedlog.user(), await publisher('trusted', connection)];
    const { id, unread } = await user.ok('POST', '/source', { url: `https://localhost:${port}/` });
    expect([unread, (await user.ok('POST', `/source/${id}/refresh`)).outcome]).toEqual([2, 'unchanged']);
    expect(handshakes).toEqual(resumed.map((each) => ({ name: 'localhost', resumed: each })));
  });

  it.each([
    ['that nobody vouches for', 'unknown', 'localhost', 'SELF_SIGNED'],
    ['for another name', 'trusted', '127.0.0.1', 'ALTNAME_INVALID'],
  ])('refuses a certificate %s, each time', async (_, name, host, cause) => {
    const [user, { port }] = [await feedlog.user(), await publisher(name)];
    for (const path of ['/first', '/second']) {
      const { status, body } = await user.send('POST', '/source', { url: `https://${host}:${port}${path}` });
      expect([status, body.detail]).toEqual([422, expect.stringContaining(cause)]);
    }
  });
});
