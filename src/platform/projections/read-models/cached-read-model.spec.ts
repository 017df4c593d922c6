import { randomUUID } from 'node:crypto';
import { Schema } from 'mongoose';
import { Mongod } from '../../../../test/support/databases/mongod.js';
import { until } from '../../../../test/support/until.js';
import { Mongo } from '../../mongo/mongo.js';
import { CachedReadModel } from './cached-read-model.js';
import { TooMuchAtOnce } from './find-within.js';

const mongod = new Mongod();
let mongo: Mongo;

beforeAll(async () => {
  mongo = await Mongo.connect((await mongod.start()).uri());
});

afterAll(async () => {
  await mongo.close();
  await mongod.destroy();
});

class Notes extends CachedReadModel {
  name = randomUUID();
  types = ['Written', 'Erased'];
  cacheBytes = 1_000_000;
  maxLoadBytes = 20_000_000;
  schema = new Schema({ _id: String, user: String, text: String });

  idsOf({ type, data }) {
    return type === 'Written' ? [data.id] : [];
  }

  removes({ type, data }) {
    return type === 'Erased' ? { user: data.user } : undefined;
  }

  evolve(note, { data }, _id) {
    return { _id, user: data.user, text: (note?.text ?? '') + data.text };
  }

  sizeOf({ text }) {
    return text.length;
  }
}

/** A read model whose cache gets each event at once, and whose collection gets it only on `project()`. */
function newNotes(options = {}) {
  const [listeners, log] = [[], []];
  const progress = { generation: 1, applied: { value: 0 } };
  const loads = { count: 0, held: undefined };
  const notes = Object.assign(new Notes(), options, {
    mongo,
    tail: { position: 0, listen: (listener) => listeners.push(listener) },
    projector: {
      progressOf: () => progress,
      async generationWith(_, position) {
        loads.count++;
        if (position > progress.applied.value) throw new Error('This load has to wait for the projection.');
        await loads.held;
        return 1;
      },
    },
  });
  notes.onModuleInit();
  const append = (type: string, data: object) => {
    log.push({ type, data, position: log.length + 1 });
    for (const listener of listeners) listener(log.at(-1));
  };
  return {
    loads,
    write: (id: string, user: string, text = id) => append('Written', { id, user, text }),
    erase: (user: string) => append('Erased', { user }),
    texts: async (...ids: string[]) => (await notes.findMany(ids)).map((note) => note?.text),
    async project() {
      await notes.apply(log.slice(progress.applied.value), 1);
      progress.applied.value = log.length;
    },
    /** Starts `read`, and runs `meanwhile` after its load has begun and before MongoDB answers. */
    async duringLoad(read, meanwhile) {
      let release;
      loads.held = new Promise((resolve) => (release = resolve));
      const [before, reading] = [loads.count, read()];
      await until(() => loads.count > before);
      meanwhile();
      release();
      return reading;
    },
  };
}

/** Ann has the notes a and b, and Bob has c and d. None is cached. */
async function fourNotes() {
  const notes = newNotes();
  for (const [id, user] of Object.entries({ a: 'ann', b: 'ann', c: 'bob', d: 'bob' })) notes.write(id, user);
  await notes.project();
  return notes;
}

it('loads the misses of concurrent queries together, and each only once', async () => {
  const { texts, loads } = await fourNotes();
  expect(await Promise.all([texts('a', 'b'), texts('b', 'c', 'none')])).toEqual([
    ['a', 'b'],
    ['b', 'c', undefined],
  ]);
  expect(await texts('a', 'c', 'none')).toEqual(['a', 'c', undefined]);
  expect(loads.count).toBe(1);
});

it('applies the events that arrive during a load, once each', async () => {
  const { texts, write, erase, duringLoad, loads } = await fourNotes();
  const read = () => texts('a', 'b', 'c');
  const loaded = await duringLoad(read, () => {
    write('a', 'ann', '1');
    erase('bob');
    write('a', 'ann', '2');
  });
  expect(loaded).toEqual(['a12', 'b', undefined]);
  write('b', 'ann', '3');
  expect([await read(), loads.count]).toEqual([['a12', 'b3', undefined], 1]);
});

it('drops only the erased documents from the cache', async () => {
  const { texts, erase, project, loads } = await fourNotes();
  await texts('a', 'c');
  erase('ann');
  await project();
  expect([await texts('a', 'c'), loads.count]).toEqual([[undefined, 'c'], 1]);
});

it('loads without waiting for the projection to apply an erasure, and leaves out what that erases', async () => {
  const { texts, erase, project } = await fourNotes();
  erase('ann');
  expect(await texts('a', 'c')).toEqual([undefined, 'c']);
  await project();
  expect(await texts('b', 'd')).toEqual([undefined, 'd']);
});

it('refuses a load that is too large and closes its cursor, but always loads a single document', async () => {
  const { texts, write, project } = newNotes();
  const ids = ['a', 'b', 'c', 'd', 'e'];
  for (const id of ids) write(id, 'ann', id.repeat(9_000_000));
  await project();
  const [all, ...singles] = await Promise.allSettled([texts(...ids), ...ids.map((id) => texts(id))]);
  expect(all.reason).toBeInstanceOf(TooMuchAtOnce);
  expect(singles.map(({ value }) => value[0].at(-1))).toEqual(ids);
  expect(Number((await mongo.database.admin().serverStatus()).metrics.cursor.open.total)).toBe(0);
});

it('lets a scan evict no busy document, and keeps one that is read twice', async () => {
  const { write, project, texts, loads } = newNotes({ resistsScans: true });
  const ids = Array.from({ length: 40 }, (_, n) => `note ${n}`);
  for (const id of ids) write(id, 'user', 'x'.repeat(95_000));
  await project();
  const loadsFor = async (...wanted: string[]) => {
    const before = loads.count;
    for (const id of wanted) await texts(id);
    return loads.count - before;
  };
  expect(await loadsFor(...ids)).toBe(40);
  expect(await loadsFor(...ids.slice(0, 10))).toBe(0);
  expect(await loadsFor('note 39', 'note 39', 'note 39')).toBe(1);
});
