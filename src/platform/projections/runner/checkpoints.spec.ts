import { jest } from '@jest/globals';
import { Mongod } from '../../../../test/support/databases/mongod.js';
import { Mongo } from '../../mongo/mongo.js';
import { Checkpoints } from './checkpoints.js';

const TEN_DAYS = 10 * 24 * 3600 * 1000;
const mongod = new Mongod();
let mongo: Mongo;

beforeAll(async () => {
  mongo = await Mongo.connect((await mongod.start()).uri());
});

afterEach(() => jest.restoreAllMocks());

afterAll(async () => {
  await mongo.close();
  await mongod.destroy();
});

const newNode = () =>
  new Checkpoints(mongo, { EVENTSTORE_URL: 'esdb://unused', MONGODB_URI: mongod.uri(), ROLES: ['api', 'worker'] });
const leaderOf = async ({ name }) => (await newNode().all()).find(({ _id }) => _id === name).leader;

it("takes over a lease that was set while MongoDB's clock was ahead, but not a current one", async () => {
  const [first, second, consumer] = [newNode(), newNode(), { name: 'ahead', version: 1 }];
  await first.create(consumer);
  await first.lead([consumer]);
  await second.lead([consumer]);
  expect(await leaderOf(consumer)).toBe(first.self);

  const leaseUntil = new Date(Date.now() + TEN_DAYS);
  await mongo.database.collection('checkpoints').updateOne({ _id: consumer.name }, { $set: { leaseUntil } });
  await second.lead([consumer]);
  expect(await leaderOf(consumer)).toBe(second.self);
});

it('stops trusting a lease that was renewed while its own clock was ahead', async () => {
  const node = newNode();
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + TEN_DAYS);
  await node.lead([]);
  expect(node.leased).toBe(true);
  clock.mockRestore();
  expect(node.leased).toBe(false);
});
