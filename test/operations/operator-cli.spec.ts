import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Faults } from '../support/faults/faults.js';
import { Feedlog, MAIN } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { withMongo } from '../support/mongo.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const faults = new Faults('job', 'poison');
const shared = Feedlog.forTests(faults.settings);
let feedlog = shared;
const publisher = Publisher.forTests();

/** It is told only where the data folder is. */
function start(line: string | string[], input: string | Buffer = '', env = {}) {
  const child = spawn(process.execPath, [MAIN, ...(typeof line === 'string' ? line.split(' ') : line)], {
    env: { DATA_DIR: feedlog.dataDir, ...env },
    cwd: feedlog.dataDir,
  });
  const run = { child, out: '', err: '', code: null };
  child.stdout.setEncoding('utf8').on('data', (text) => (run.out += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (run.err += text));
  child.stdin.end(input);
  return Object.assign(run, { ended: once(child, 'close').then(([code]) => Object.assign(run, { code })) });
}
const cli = (...given: Parameters<typeof start>) => start(...given).ended;
const failure = (cause: RegExp) => ({ code: 1, err: expect.stringMatching(cause) });
const statuses = () => feedlog.operator.list('/admin/projections');
const generations = async () =>
  Object.fromEntries((await statuses()).map(({ name, generation }) => [name, generation]));
const stuck = () => until(async () => (await statuses()).find(({ state }) => state === 'stuck'));

beforeAll(async () => {
  const user = await feedlog.user();
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 3)).url });
});

it('fails with the cause', async () => {
  const cases: [string, object, RegExp][] = [
    ['projections', { OPERATOR_TOKEN: 'wrong' }, /does not know this token/],
    ['projections', { DATA_DIR: join(feedlog.dataDir, 'elsewhere') }, /token cannot be read.*OPERATOR_TOKEN/],
    [`users list --url ${publisher.origin}`, {}, /answered 404, and not as Feedlog does/],
    ['projections rebuild entries nonsense', {}, /"nonsense" is none of these: accounts/],
    ['events show --since yesterday', {}, /since: must be a time/],
  ];
  const before = await generations();
  for (const [line, env, cause] of cases)
    expect(await cli(line, '', env)).toMatchObject({ ...failure(cause), out: '' });
  expect(await generations()).toEqual(before);
  expect((await statuses()).filter(({ rebuild }) => rebuild)).toEqual([]);
});

it('creates and lists users, and resets a password, however its file was saved', async () => {
  const logIn = async (password) =>
    (await feedlog.anonymous.send('POST', '/token', { username: 'zoë', password })).status;
  const created = await cli('users create zoë --json', ' spaces stay \n');
  expect(await logIn(' spaces stay ')).toBe(200);
  expect((await cli('users reset-password zoë', Buffer.from('\ufeffnëw password\r\n', 'utf16le'))).code).toBe(0);
  expect(await cli('users reset-password zoë', Buffer.from('öld password', 'latin1'))).toMatchObject(
    failure(/not valid UTF-8/),
  );
  expect([await logIn(' spaces stay '), await logIn('nëw password')]).toEqual([401, 200]);
  expect((await cli('users')).out).toMatch(
    new RegExp(`^${JSON.parse(created.out).id} +\\S+Z +0.0 MiB +20480.0 MiB +\\S+ +enabled +zoë$`, 'm'),
  );
  expect(await cli('users create ZOË', 'long enough')).toMatchObject(failure(/taken/));
});

it("tails the log, and keeps users' text from steering the terminal", async () => {
  const user = await feedlog.user();
  const name = 'Red\u009b31m\u202e';
  for (const each of ['Too old', 'Latest']) await user.ok('POST', '/category', { name: each });
  const tail = start('events tail --type CategoryCreated -n 1 --json');
  try {
    await until(() => tail.out);
    await user.ok('POST', '/category', { name });
    await until(() => tail.out.includes('Red'));
  } finally {
    tail.child.kill();
  }
  expect(
    tail.out
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).data.name),
  ).toEqual(['Latest', name]);
  const { out } = await cli(`events show reader-${user.id} --newest -n 1`);
  expect(out).toMatch(/^\S+Z reader-\w+@2 CategoryCreated .*Red\\u009b31m\\u202e"}\n$/);
});

it('keeps a refusal from steering the terminal', async () => {
  const server = await loopback((_, res) => res.writeHead(409).end(JSON.stringify({ detail: 'Bad: \x1b[2J' })));
  expect(await cli(`projections verify --url ${server.url}`)).toMatchObject({
    code: 1,
    err: 'feedlog: Bad: \\u001b[2J\n',
  });
});

it('lists a parked job and retries it', async () => {
  await until(async () => (await feedlog.operator.list('/admin/jobs?state=parked')).length > 0);
  expect((await cli('jobs')).out).toMatch(/^fragile:1 +parked +1 +- +It broke\.$/m);
  expect(await feedlog.operator.list('/admin/jobs?state=waiting')).toEqual([]);
  const { text } = await feedlog.operator.get('/metrics');
  expect(text).toContain('feedlog_jobs{kind="fragile",state="parked"} 1');
  expect(text).toContain('feedlog_job_duration_seconds_count{kind="fragile",outcome="parked"} 1');

  faults.set('job', false);
  const retried = await cli('jobs retry no/such:job --parked --json');
  expect(retried).toMatchObject(failure(/no\/such:job: There is no job/));
  expect(JSON.parse(retried.out)).toEqual({ retried: ['fragile:1'] });
  await until(async () => (await feedlog.operator.list('/admin/jobs')).length === 0);
});

it('reports each difference from the log, which a rebuild then repairs', async () => {
  const user = await feedlog.user();
  const deleted = await user.ok('POST', '/category', { name: 'Deleted' });
  await user.ok('POST', '/category', { name: 'Changed' });
  const { categories: generation } = await generations();
  await until(async () => (await statuses()).every(({ lag }) => lag === 0));
  await withMongo(feedlog, async (database) => {
    const categories = database.collection(`categories_${generation}`);
    await categories.updateOne({ name: 'Changed' }, { $set: { name: 'Tampered' } });
    await categories.deleteOne({ name: 'Deleted' });
    await categories.insertOne({ _id: 'stray', position: 1 });
  });
  new Database(join(feedlog.dataDir, 'search/1.sqlite')).exec('DELETE FROM shared WHERE rowid = 10000002').close();

  const { code, out } = await cli('projections verify');
  expect(code).toBe(2);
  expect(out).toContain('entries: no differences (events replayed: 3)');
  expect(out).toContain(` is changed\n    name is 'Tampered', and the log gives 'Changed'`);
  for (const line of [
    'categories: 3 different',
    `${user.id}:${deleted.id} is missing`,
    'stray is extra',
    'word 2 is missing',
  ])
    expect(out).toContain(line);

  const rebuilt = await cli('projections rebuild categories search --json');
  expect(JSON.parse(rebuilt.out)).toMatchObject([{ generation: generation + 1 }, { generation: 2 }]);
  expect([rebuilt.code, (await cli('projections verify categories search')).code]).toEqual([0, 0]);
});

describe('a poison event', () => {
  // A poison event stays in the log, where it would stop the rebuilds of other tests, so each has its own server.
  let user;
  beforeEach(async () => {
    faults.set('poison', true);
    feedlog = await new Feedlog(faults.settings).start();
    user = await feedlog.user();
  });
  afterEach(async () => {
    await feedlog.destroy();
    feedlog = shared;
  });

  it('stops only its own projection, until the fault is fixed [slow]', async () => {
    await user.ok('POST', '/category', { name: 'Poison' });
    const [{ id }] = (await feedlog.operator.ok('GET', '/admin/events?type=CategoryCreated&order=newest')).items;
    expect(await stuck()).toMatchObject({ name: 'categories', stuck: { event: id, error: 'A bug <b>bit</b>.' } });
    expect(await cli('projections status')).toMatchObject({ code: 2, out: expect.stringContaining(id) });
    expect((await user.get('/categories')).body).toMatchObject({
      status: 503,
      detail: expect.stringContaining('stuck'),
    });

    const other = await feedlog.user();
    await other.ok('POST', '/apikeys', { name: 'Still served' });
    const behind = async () => (await statuses()).filter(({ state, lag }) => state !== 'live' || lag > 0);
    await until(async () => (await behind()).length === 1);

    faults.set('poison', false);
    expect((await cli('projections retry categories')).code).toBe(0);
    expect(await user.list('/categories')).toContainEqual(expect.objectContaining({ name: 'Poison' }));
  });

  it('is skipped on the record, which a rebuild obeys while it still fails [slow]', async () => {
    const owner = await feedlog.user();
    const names = async () => (await owner.list('/categories')).map(({ name }) => name).sort();
    faults.set('poison', false);
    await user.ok('POST', '/category', { name: 'Poison' });
    await until(async () => (await statuses()).every(({ lag }) => lag === 0));
    faults.set('poison', true);
    for (const name of ['Before', 'Poison', 'After']) await owner.ok('POST', '/category', { name });
    const { event } = (await stuck()).stuck;

    const wrong = await feedlog.operator.send('POST', '/admin/projections/categories/skip', {
      event: 'x',
      reason: 'y',
    });
    expect(wrong.status).toBe(409);
    expect((await cli(['projections', 'skip', 'categories', event, '--reason', 'Bug 12'])).code).toBe(0);
    expect(await names()).toEqual(['After', 'Before']);
    expect(await feedlog.operator.list('/admin/events?type=EventSkipped')).toMatchObject([
      { actor: 'operator', data: { consumer: 'categories', event, reason: 'Bug 12' } },
    ]);

    // The rebuild stops at the first user's poison, which was never skipped, while the old generation serves.
    const halted = await cli('projections rebuild categories --json');
    const [{ stuck: earlier }] = JSON.parse(halted.out);
    expect([halted.code, earlier.stream]).toEqual([2, `reader-${user.id}`]);
    expect(await names()).toEqual(['After', 'Before']);
    await feedlog.operator.ok('POST', '/admin/projections/categories/skip', { event: earlier.event, reason: 'Bug 12' });
    await until(async () =>
      (await statuses()).some(({ name, generation }) => name === 'categories' && generation === 2),
    );
    expect(await names()).toEqual(['After', 'Before']);

    faults.set('poison', false);
    expect((await cli('projections rebuild categories')).code).toBe(0);
    expect(await names()).toEqual(['After', 'Before', 'Poison']);
  });
});
