import { Mongod } from '../../../test/support/databases/mongod.js';
import { until } from '../../../test/support/until.js';
import { logger } from '../telemetry/logger.js';
import { Mongo } from '../mongo/mongo.js';
import { LeaseQueue } from './lease-queue.js';
import { type Leased, leasedSchema, NEVER, UNHELD, woken } from './leased.js';

logger.level = 'silent';

const mongod = new Mongod();
const queues: LeaseQueue<Leased>[] = [];
let mongo: Mongo;
let rows;

beforeAll(async () => (mongo = await Mongo.connect((await mongod.start()).uri())));
beforeEach(() => void (rows = mongo.model(`rows${Math.random()}`, leasedSchema({ _id: Number, note: Object }))));
afterEach(() => Promise.all(queues.splice(0).map((queue) => queue.stop())));
afterAll(async () => {
  await mongo.close();
  await mongod.destroy();
});

const row = (_id: number) => ({ _id, group: `group ${_id % 50}`, dueAt: 0, ...UNHELD });
const settled = () => until(async () => !(await rows.findOne({ $or: [{ dueAt: { $lt: NEVER } }, { holder: /./ }] })));

async function start(alone: boolean, work) {
  const limits = { slots: 32, slotsPerGroup: () => 2 };
  const queue = new LeaseQueue<Leased>({ rows, scope: {}, alone, work, ...limits });
  queues.push(queue);
  await queue.start(() => true);
  return queue;
}

/** Work that waits until the test ends it. */
function heldWork(release) {
  const ends: (() => void)[] = [];
  return { ends, work: () => new Promise((resolve) => ends.push(() => resolve(release))) };
}

describe.each([
  ['alone', true],
  ['among other processes', false],
])('a queue that runs %s', (_, alone) => {
  it('runs each due row once, and stores what it leaves', async () => {
    await rows.insertMany(Array.from({ length: 300 }, (_, id) => row(id)));
    const ran: number[] = [];
    const work = async ({ _id }) => ({ dueAt: NEVER, set: { note: `$run ${ran.push(_id) && _id}` } });
    await Promise.all((alone ? [1] : [1, 2]).map(() => start(alone, work)));
    await settled();
    expect(ran.sort((a, b) => a - b)).toEqual([...Array(300).keys()]);
    expect(await rows.findOne({ _id: 7 })).toMatchObject({ note: '$run 7', holder: null, leaseUntil: 0 });
  });

  it.each([
    ['released', { dueAt: NEVER }, 1],
    ['deleted', 'delete', 0],
  ])('runs a row once more if it is woken while it runs, and is then %s', async (_, release, left) => {
    await rows.insertOne(row(1));
    const { ends, work } = heldWork(release);
    await start(alone, work);
    for (const run of [0, 1, 2]) {
      await until(() => ends[run]);
      if (run < 2) await rows.updateOne({ _id: 1 }, woken(Date.now()));
      ends[run]!();
    }
    await settled();
    expect([ends.length, await rows.countDocuments()]).toEqual([3, left]);
  });

  it('lets a caller run a row only after its holder, and with what that left', async () => {
    await rows.insertOne(row(1));
    const { ends, work } = heldWork({ dueAt: NEVER, set: { note: 'left' } });
    const queue = await start(alone, work);
    await until(() => ends[0]);
    const now = (patienceMs) => queue.runNow(row(1), patienceMs, async (seen) => [{ dueAt: NEVER }, seen]);
    await expect(now(100)).rejects.toThrow('still under way');
    const waiting = now(10_000);
    ends[0]!();
    expect(await waiting).toMatchObject({ note: 'left' });
  });

  it('does not run a row over and over when MongoDB refuses its release', async () => {
    await rows.insertOne(row(1));
    await mongo.database.command({ collMod: rows.collection.name, validator: { note: { $exists: false } } });
    const ran: number[] = [];
    const queue = await start(alone, async ({ _id }) => ({ dueAt: NEVER, set: { note: ran.push(_id) } }));
    for (const id of [2, 3, 4]) {
      await until(() => ran.includes(id - 1));
      await rows.insertOne(row(id));
      queue.wake();
    }
    await until(() => ran.includes(4));
    expect(ran).toEqual([1, 2, 3, 4]);
  });

  it('frees a row that a dead process held', async () => {
    await rows.insertOne({ ...row(1), dueAt: NEVER, holder: 'dead', leaseUntil: Date.now() + (alone ? 60_000 : -1) });
    await start(alone, async () => 'delete');
    await until(async () => (await rows.countDocuments()) === 0);
    expect(await rows.findOne()).toBeNull();
  });
});

describe('after the clock was ten days ahead', () => {
  const ahead = () => Date.now() + 10 * 86_400_000;

  it('runs the rows that were scheduled then, and no row that is parked or rightly waiting', async () => {
    const ran: number[] = [];
    await start(false, async ({ _id }) => (ran.push(_id), 'delete'));
    await rows.insertMany([
      { ...row(1), dueAt: ahead(), scheduledAt: Date.now() },
      { ...row(2), dueAt: NEVER, scheduledAt: ahead() },
      { ...row(3), dueAt: ahead() + 1000, scheduledAt: ahead() },
    ]);
    await until(async () => !(await rows.findOne({ _id: 3 })));
    expect(ran).toEqual([3]);
  });

  it('shortens a lease that was taken then to the usual length', async () => {
    await rows.insertOne({ ...row(1), dueAt: NEVER, holder: 'other', leaseUntil: ahead() });
    await start(false, async () => 'delete');
    const shortened = await until(() => rows.findOne({ leaseUntil: { $lte: Date.now() + 15_000 } }));
    expect(shortened.holder).toBe('other');
  });
});

it('changes nothing when another process has taken the row over', async () => {
  await rows.insertOne(row(1));
  const { ends, work } = heldWork({ dueAt: 5, set: { note: 'late' } });
  const queue = await start(false, work);
  await until(() => ends[0]);
  const before = await rows
    .findOneAndUpdate({ _id: 1 }, { $set: { holder: 'other' } }, { returnDocument: 'after' })
    .lean();
  ends[0]!();
  await queue.stop();
  expect(await rows.findOne({ _id: 1 }).lean()).toEqual(before);
});
