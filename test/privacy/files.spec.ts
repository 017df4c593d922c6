import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Clock } from '../support/faults/clock.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { filesIn } from '../support/databases/log-files.js';
import { afterTest } from '../support/databases/logs.js';
import { withMongo } from '../support/mongo.js';
import { Mongod } from '../support/databases/mongod.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const MINUTE_MS = 60_000;
const clock = new Clock();
const feedlog = Feedlog.forTests({ EVENTSTORE_URL: '', ...clock.settings });
const publisher = Publisher.forTests();

const hex = (seed: string, length: number) =>
  createHash('shake256', { outputLength: length / 2 })
    .update(seed)
    .digest('hex');
const files = (folder: string) => filesIn(join(feedlog.dataDir, folder));
const bytesIn = (folder: string) => files(folder).reduce((sum, file) => sum + file.length, 0);

/** A user with a private feed of 20 KB entries. mongod's compression leaves the first of a block's markers as it is. */
async function userWithFeed(marker: string, entries: number, server = feedlog) {
  const user = await server.user();
  const content = (post: number) => hex(marker + post, 20_000).replace(/.{10}/g, '$& ');
  const items = Array.from({ length: entries }, (_, post) => ({
    guid: `${post}`,
    title: marker,
    content: content(post),
  }));
  await user.ok('POST', '/source', { url: publisher.feed(items).url.replace('//', '//name:word@') });
  expect(await user.list(`/userfeeds?q=${marker}&content=false&limit=1000`)).toHaveLength(entries);
  return user;
}

it("shrinks the log and the search index after an erasure, and later takes its text out of MongoDB's files [slow]", async () => {
  const [leaver, stayer] = [await userWithFeed('QZXJWKV', 200), await userWithFeed('VKWJXZQ', 5)];
  const inMongo = (marker: string) => files('mongo').some((file) => file.includes(marker));
  await withMongo(feedlog, (database) => database.admin().command({ fsync: 1 }));
  const [log, search] = [bytesIn('log'), bytesIn('search')];
  await leaver.ok('DELETE', '/user', { password: PASSWORD });
  await until(() => bytesIn('log') < log / 4 && bytesIn('search') < search / 4);
  expect(inMongo('QZXJWKV')).toBe(true);

  await until(() => (clock.advance(MINUTE_MS / 10), feedlog.output.includes('Rebuilding the read models')));
  await until(async () => {
    expect(await stayer.list('/userfeeds?content=false')).toHaveLength(5);
    clock.advance(500);
    return feedlog.output.includes("has left MongoDB's files") && !inMongo('QZXJWKV');
  }, 60_000);
  expect(inMongo('VKWJXZQ')).toBe(true);

  await feedlog.stop();
  await feedlog.start();
  expect(await withMongo(feedlog, (database) => database.collection('polls').countDocuments())).toBe(1);
  expect(await withMongo(feedlog, (database) => database.collection('purges').findOne())).toMatchObject({
    rewroteWork: true,
  });
  expect(feedlog.output).not.toContain('"level":"error"');
}, 150_000);

it("deletes old tombstones, also from a MongoDB whose files are its operator's [slow]", async () => {
  const mongod = await new Mongod().start();
  afterTest(() => mongod.destroy());
  const server = new Feedlog({ EVENTSTORE_URL: '', MONGODB_URI: mongod.uri(), ...clock.settings });
  afterTest(() => server.destroy());
  await server.start();
  const [leaver] = [await userWithFeed('brief', 3, server), await userWithFeed('lasting', 2, server)];
  await leaver.ok('DELETE', '/user', { password: PASSWORD });
  const count = (filter: object) => mongod.use((database) => database.collection('entries_1').countDocuments(filter));
  await until(async () => (await count({ gone: true })) === 3);
  await until(async () => (clock.advance(10 * MINUTE_MS), (await count({ gone: true })) === 0));
  expect(await count({})).toBe(2);
}, 90_000);
