import { randomUUID } from 'node:crypto';
import { jest } from '@jest/globals';
import { Clock } from '../support/faults/clock.js';
import { describeWithEventStore, EVENTSTORE_URL } from '../support/databases/event-store.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { filesIn } from '../support/databases/log-files.js';
import { afterTest, built, emptyLog, following, open, record } from '../support/databases/logs.js';
import { loopback } from '../support/loopback.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const { AdminApi } = await built('platform/event-log/eventstoredb/admin-api.js');
const { Connection } = await built('platform/event-log/eventstoredb/connection.js');
const { Removals } = await built('platform/event-log/eventstoredb/removals.js');
const { Scavenger } = await built('platform/event-log/eventstoredb/scavenger.js');

const MINUTE_MS = 60_000;
const { signal } = new AbortController();

/** The operators' routes of a cluster. A scavenge is in progress until `finish`. */
async function fakeCluster(size: number) {
  const nodes = Array.from({ length: size }, () => ({ port: 0, starts: 0, status: 200, result: 'Unknown' }));
  for (const node of nodes) {
    const server = await loopback(({ url }, response) => {
      const members = nodes.map(({ port }) => ({ httpEndPointIp: '127.0.0.1', httpEndPointPort: size > 1 ? port : 1 }));
      if (url === '/admin/scavenge' && node.status !== 200) return void response.writeHead(node.status).end();
      if (url === '/admin/scavenge') [node.starts, node.result] = [node.starts + 1, 'InProgress'];
      response.end(JSON.stringify({ members, scavengeId: `${node.starts}`, scavengeResult: node.result }));
    });
    node.port = server.port;
  }
  const finish = () => nodes.forEach((node) => node.starts > 0 && (node.result = 'Success'));
  return { nodes, finish, api: new AdminApi(`esdb://127.0.0.1:${nodes[0]!.port}?tls=false`) };
}

it('reaches a lone server at its configured address, and names the cause of a refusal', async () => {
  const { api, nodes } = await fakeCluster(1);
  const [node] = await api.nodes(signal);
  expect(node).toBe(`127.0.0.1:${nodes[0]!.port}`);
  nodes[0]!.status = 401;
  await expect(api.startScavenge(node, signal)).rejects.toThrow(/answered 401.*a user in \$admins or \$ops/);
});

describeWithEventStore('the schedule of scavenges', () => {
  it('starts one on each node in turn after a removal, once among all processes, and at most daily', async () => {
    const settings = emptyLog(EVENTSTORE_URL);
    const [log, { api, nodes, finish }] = [await open(settings), await fakeCluster(3)];
    const connection = await Connection.open(EVENTSTORE_URL);
    afterTest(() => connection.close());
    const prefix = `${settings.EVENTSTORE_NAMESPACE}.`;
    await log.append('a', -1, [record(), record(), record()]);
    const [removals, start] = [new Removals(connection, prefix), await log.head()];
    const processes = [1, 2].map(() => new Scavenger(connection, api, prefix, () => removals.anyAfter(start)));
    let now = Date.now();
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => now);
    afterTest(() => clock.mockRestore());
    const startsAfter = async (minutes: number) => {
      for (const pass of [minutes, 11, 0, 0]) {
        now += pass * MINUTE_MS;
        await Promise.all(processes.map((each) => each.step(signal)));
      }
      return nodes.reduce((sum, { starts }) => sum + starts, 0);
    };

    expect(await startsAfter(0)).toBe(0);
    await log.truncate('a', 1);
    nodes[2]!.status = 401;
    expect([await startsAfter(0), await startsAfter(0)]).toEqual([1, 1]);
    for (let round = 0; round < 2; round++) await (finish(), startsAfter(0));
    expect(nodes.map(({ starts }) => starts)).toEqual([1, 1, 0]);
    nodes[2]!.status = 200;
    expect(await startsAfter(60)).toBe(3);
    finish();
    await log.erase('a');
    expect([await startsAfter(20 * 60), await startsAfter(4 * 60)]).toEqual([3, 4]);
  });
});

const FOLDER = process.env.TEST_EVENTSTORE_FOLDER;
const TITLE = 'a real scavenge (needs TEST_EVENTSTORE_FOLDER, the data folder of a server that nothing else uses)';

(FOLDER ? describe : describe.skip)(TITLE, () => {
  const clock = new Clock();
  const feedlog = Feedlog.forTests(clock.settings);
  const publisher = Publisher.forTests();

  it('leaves erased and truncated text in no file, and the log readable from any earlier position', async () => {
    const [erased, truncated, kept] = [randomUUID(), randomUUID(), randomUUID()];
    const [log, user] = [await open(feedlog.environment), await feedlog.user()];
    const removedAt = await log.append('cut', -1, [{ ...record(truncated), metadata: '' }]);
    await log.append('cut', 0, [{ ...record(kept), metadata: '' }]);
    const feed = publisher.feed([{ guid: 'a', content: erased }]);
    await user.ok('POST', '/source', { url: feed.url.replace('//', '//name:word@') });
    await log.truncate('cut', 1);
    await user.ok('DELETE', '/user', { password: PASSWORD });
    await until(async () => !(await feedlog.logText()).includes(erased));
    const stored = () => {
      const files = filesIn(FOLDER!);
      return [erased, truncated, kept].map((text) => files.some((file) => file.includes(text)));
    };
    expect(stored()).toEqual([true, true, true]);

    const nodes = await new AdminApi(EVENTSTORE_URL).nodes(signal);
    const finished = () => feedlog.output.match(/scavenge on the EventStoreDB node \S+ has finished/g)?.length;
    await until(() => (clock.advance(5000), feedlog.output.includes('Started a scavenge')));
    await until(() => finished() === nodes.length, 150_000);
    await until(() => stored().join() === 'false,false,true');
    expect(feedlog.output).not.toContain('"level":"error"');

    expect((await log.readAll(removedAt)).records[0]).toMatchObject({ stream: 'cut', revision: 1 });
    expect((await log.readBack(removedAt)).records.at(-1)).toMatchObject({ type: 'LogCreated' });
    const seen = following(log, removedAt);
    expect(await until(() => seen.records[0])).toMatchObject({ stream: 'cut', revision: 1 });
    expect(await log.truncatedSince(0)).toEqual(new Map([['cut', 1]]));
    await log.append('cut', 1, [record()]);

    // Nothing is left to scavenge.
    const connection = await Connection.open(EVENTSTORE_URL);
    afterTest(() => connection.close());
    const prefix = `${feedlog.environment.EVENTSTORE_NAMESPACE}.`;
    const schedule = JSON.parse((await (await connection.session()).lastRecord(`${prefix}log-scavenges`)).data);
    for (const node of nodes)
      expect(await new Removals(connection, prefix).anyAfter(schedule.nodes[node].cleanUpTo)).toBe(false);
  }, 240_000);
});
