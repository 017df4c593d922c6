// What Feedlog answers from its log.
import assert from 'node:assert/strict';
import type { Page } from '../drivers/feedlog.js';
import { timed } from '../figures.js';
import type { FeedlogRace } from './race.js';
import { everyNth, READ, ReaderApp } from './reader-app.js';

export async function accountExport(race: FeedlogRace) {
  const { driver, reader } = race;
  let text = '';
  await race.measureRepeated('export', 3, async () => (text = await driver.api.text(reader, { path: '/user/export' })));
  const { sources, flags } = JSON.parse(text) as { sources: unknown[]; flags: { is_read: string[] }[] };
  assert.equal(sources.length, race.feeds.length);
  assert.equal(flags.flatMap(({ is_read }) => is_read).length, race.entries - (await driver.unreadTotal(reader)));
}

export async function history(race: FeedlogRace) {
  const { driver, reader } = race;
  const discoveries = async (path: string) =>
    (await race.get<Page<{ type: string }>>(path)).items.filter(({ type }) => type === 'EntryDiscovered').length;

  const ofSources = (await driver.feedIds(reader)).map((id) => ({ path: `/source/${id}/history` }));
  assert.equal(await discoveries(`${ofSources[0]!.path}?limit=1000`), race.entries / race.feeds.length);
  await race.measureBriefly('history/source', ofSources);

  const entries = await driver.ids(reader, '/userfeeds?content=false', 1000);
  const ofEntries = entries.map((id) => ({ path: `/userfeed/${id}/history` }));
  assert.equal(await discoveries(ofEntries[0]!.path), 1);
  await race.measureBriefly('history/entry', ofEntries);
}

export async function undo(race: FeedlogRace) {
  const { driver, reader, entries } = race;
  const app = await ReaderApp.logIn(race);
  await app.tag(await app.ids(), { r: READ });
  const { operation } = await race.post<{ operation: string }>('/userfeeds/read');
  assert.equal(await driver.unreadTotal(reader), 0);
  await race.meter.measure('undo', async () => ({
    entries,
    ms: await timed(() => race.post(`/operations/${operation}/undo`)),
  }));
  assert.equal(await driver.unreadTotal(reader), entries);
}

interface Changes {
  entries: { id: string }[];
  flags: { id: string; is_bookmarked: boolean }[];
  cursor: string;
  more: boolean;
}

export async function changes(race: FeedlogRace) {
  const { driver, reader } = race;
  const ids: string[] = [];
  let since = '';
  await race.meter.measure('changes/all', async () => {
    for (let more = true; more;) {
      const page = await race.get<Changes>(`/changes?limit=1000${since}`);
      ids.push(...page.entries.map(({ id }) => id));
      [since, more] = [`&cursor=${encodeURIComponent(page.cursor)}`, page.more];
    }
    return { entries: ids.length };
  });
  assert.equal(new Set(ids).size, race.entries);

  const call = { path: `/changes?limit=1000${since}` };
  async function measureWith(row: string, bookmarked: string[]) {
    const { entries, flags } = await race.get<Changes>(call.path);
    assert(entries.length === 0 && flags.every(({ is_bookmarked }) => is_bookmarked), `Wrong answer to ${row}`);
    assert.deepEqual(flags.map(({ id }) => id).sort(), bookmarked.toSorted());
    await race.measureBriefly(row, [call]);
  }
  await measureWith('changes/none', []);
  const marked = everyNth(ids, Math.ceil(ids.length / 50));
  for (const id of marked)
    await driver.api.text(reader, { method: 'PUT', path: `/userfeed/${id}`, body: { is_bookmarked: true } });
  await measureWith('changes/some', marked);
}
