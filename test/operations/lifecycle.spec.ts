import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Feedlog, MAIN } from '../support/feedlog.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();

/** Runs a second server, which is expected to refuse to start. */
function refusal(settings: Record<string, string>) {
  const env = { ...feedlog.environment, ...settings };
  const { status, stderr } = spawnSync(process.execPath, [MAIN, 'serve'], {
    env,
    cwd: feedlog.dataDir,
    encoding: 'utf8',
    timeout: 30_000,
  });
  expect(status).toBe(1);
  return stderr;
}

it("says where its API and docs are, and keeps the operator's token from other users", async () => {
  expect(feedlog.output).toContain(`${feedlog.url}/docs`);
  expect((await feedlog.anonymous.get('/docs')).text).toContain('swagger-ui');
  expect(statSync(join(feedlog.dataDir, 'operator.token')).mode & 0o777).toBe(0o600);
});

it('refuses a data folder that is in use', () => {
  expect(refusal({})).toMatch(/in use/);
});

it.each([
  ['PORT', 'eighty'],
  ['FETCH_NETWORKS', 'public,10.0.0.0/99'],
  ['RATE_LIMIT', 'sometimes'],
  ['MONGODB_URI', 'postgres://name:hunter2@host'],
])('names %s when it is wrong', (name, value) => {
  const message = refusal({ [name]: value });
  expect(message).toContain(`${name}:`);
  expect(message).not.toContain('hunter2');
});

it('reads a .env file, also as Windows saves it', () => {
  const file = join(feedlog.dataDir, '.env');
  writeFileSync(file, '\ufeffREGISTRATION=everyone\r\n');
  expect(refusal({ REGISTRATION: undefined })).toContain('REGISTRATION:');
  writeFileSync(file, '');
});

it('stops cleanly, and starts again after a kill that its mongod outlived', async () => {
  const user = await feedlog.user();
  const category = await user.ok('POST', '/category', { name: 'Kept' });
  await feedlog.restart('SIGKILL');
  expect(await user.list('/categories')).toEqual([category]);
  expect(await feedlog.stop()).toBe(0);
  expect(feedlog.output).not.toMatch(/"level":"(error|warn)"/);
});

it('answers a request that comes while it stops with a problem document', async () => {
  await feedlog.start();
  const socket = connect(Number(new URL(feedlog.url).port), '127.0.0.1');
  let received = '';
  socket.on('data', (chunk) => (received += chunk));
  // The second request is left unfinished, so that the connection is not closed as idle.
  const head = 'GET /health/live HTTP/1.1\r\nhost: localhost\r\n';
  socket.write(`${head}\r\n${head}`);
  await once(socket, 'data');
  const stopped = feedlog.stop();
  await until(async () => (await feedlog.anonymous.get('/health/live').catch(() => undefined))?.status !== 200);
  socket.write('\r\n');
  await once(socket, 'close');
  for (const part of ['HTTP/1.1 503', 'retry-after: 2', 'application/problem+json', 'is stopping'])
    expect(received).toContain(part);
  expect(await stopped).toBe(0);
});
