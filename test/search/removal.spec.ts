import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import Database from 'better-sqlite3';
import { filesIn } from '../support/databases/log-files.js';
import { afterTest, built, emptyLog, open } from '../support/databases/logs.js';

const writer = await built('features/search/index-writer.js');
const { changesOf } = await built('features/search/index-changes.js');
const { entryId } = await built('features/feeds/feed/feed.contract.js');
const { EventStore } = await built('platform/event-log/event-store.js');
const { EventCodec } = await built('platform/event-log/event-codec.js');
const { EVENT_KINDS } = await built('event-kinds.js');

/** An index file and a log. `kindOf` stands for the feed's aggregate. */
async function newIndex(kind = 'shared') {
  const settings = emptyLog('');
  const store = new EventStore(await open(settings), new EventCodec(EVENT_KINDS));
  const folder = join(settings.DATA_DIR!, 'search');
  const file = join(folder, '1.sqlite');
  writer.reset(file);
  afterTest(() => writer.prune({ folder, keep: [] }));
  const index = {
    revisionsOf: async (ids) => writer.revisionsOf({ file, ids }),
    unknownFeeds: async (feeds) => writer.unknownFeeds({ file, feeds }),
  };
  return {
    store,
    files: () => Buffer.concat(filesIn(folder)),
    async apply(...events) {
      const changes = await changesOf(events, { store, kindOf: async () => kind }, index);
      writer.apply({ file, mark: { log: '', position: 0 }, ...changes });
    },
    find(words: string) {
      const database = new Database(file, { readonly: true });
      const ids = database.prepare(`SELECT rowid FROM ${kind}(?)`).pluck().all(words);
      database.close();
      return ids;
    },
  };
}

/** FTS5 stores a word without what it shares with the one before, so only the end of a word is looked for. */
const wordOf = (seed: string) => createHash('sha256').update(seed).digest('hex').slice(0, 20);
const text = (feed: number, seq: number) => Array.from({ length: 150 }, (_, at) => wordOf(`${feed} ${seq} ${at}`));
const discovered = (feed: number, seq: number, content: string, revision = seq) => ({
  type: 'EntryDiscovered',
  revision,
  data: { feed, seq, title: 'Post', content },
});
const spared = (original) => ({ type: 'EntrySpared', data: { feed: 1, seq: 1, original } });

it.each(['shared', 'private'])(
  'takes the words of pruned entries and erased feeds out of the %s table, and shrinks [slow]',
  async (kind) => {
    const { apply, find, files } = await newIndex(kind);
    for (let from = 1; from <= 400; from += 10) {
      const seqs = Array.from({ length: 10 }, (_, at) => from + at);
      await apply(...[1, 2].flatMap((feed) => seqs.map((seq) => discovered(feed, seq, text(feed, seq).join(' ')))));
    }
    const stored = (feed: number, from: number, to: number) => {
      const ends = new Set(
        files()
          .toString('latin1')
          .match(/[\da-f]{14,}/g)
          ?.flatMap((run) => [...run].map((_, at) => run.slice(at, at + 14))),
      );
      const words = Array.from({ length: to - from + 1 }, (_, at) => text(feed, from + at)).flat();
      return words.filter((word) => ends.has(word.slice(6))).length;
    };
    const bytes = files().length;
    expect(stored(1, 1, 300)).toBeGreaterThan(44_000);

    await apply({ type: 'FeedErased', data: { feed: 2 } });
    // This prune comes while the purge for the erasure is under way.
    for (let steps = 0; steps < 2; steps++) expect(writer.purgeStep()).toBe(0);
    await apply({ type: 'EntriesPruned', data: { feed: 1, entries: [[1, 300]] } });
    expect(find('post')).toEqual(Array.from({ length: 100 }, (_, at) => entryId(1, 301 + at)));
    // The clock is moved past each rest.
    let now = performance.now();
    const clock = jest.spyOn(performance, 'now').mockImplementation(() => now);
    afterTest(() => clock.mockRestore());
    for (let wait = 0; wait < Infinity; wait = writer.purgeStep()) now += wait + 1;
    expect([stored(1, 1, 300), stored(2, 1, 400)]).toEqual([0, 0]);
    expect(find(text(1, 400)[0]!)).toEqual([entryId(1, 400)]);
    expect(files().length).toBeLessThan(bytes / 4);
  },
  60_000,
);

it('indexes a spared entry the same, whichever of its truncated events a replay meets', async () => {
  const first = discovered(1, 1, 'first');
  const page = { type: 'EntryProcessed', revision: 2, data: { feed: 1, seq: 1, changes: { fullText: 'page' } } };
  const second = { ...discovered(1, 1, 'second', 3), type: 'EntryRevised' };
  const all = [first, page, second];
  for (let met = 0; met < 8; met++) {
    const { apply, find, store } = await newIndex('private');
    const cause = { actor: null, correlationId: 'a', causationId: 'a' };
    const stream = `entry-${entryId(1, 1)}`;
    await store.append(stream, -1, store.prepare(stream, -1, cause, all.map(spared)).records);
    for (const event of [...all.filter((_, at) => met & (1 << at)), ...all.map(spared)]) await apply(event);
    expect([met, find('second page'), find('first')]).toEqual([met, [entryId(1, 1)], []]);
  }
});
