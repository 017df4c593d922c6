import assert from 'node:assert/strict';
import { round } from '../figures.js';
import type { FeedlogRace } from './race.js';

/** The searches that cost the most, and a user whose few feeds lie scattered among the reader's. */
export async function searchKinds(race: FeedlogRace) {
  const { driver, meter, feeds, options } = race;
  const search = (q: string) => driver.requests.search(encodeURIComponent(q));
  const kinds = { everywhere: 'the', phrase: '"of the"', prefix: 'pro*', exclusion: '-she' };
  for (const [kind, q] of Object.entries(kinds)) {
    await race.checkList(kind, search(q), (list) => list.length === 50);
    await race.measureBriefly(`searches/${kind}`, [search(q)]);
  }

  const scattered = feeds.filter((_, index) => index % Math.ceil(feeds.length / 10) === 0);
  const user = await race.subscriber('scattered', scattered);
  for (const [kind, q] of Object.entries({ few: 'the', 'few-prefix': 'pro*' })) {
    assert.equal((await driver.entries(user, search(q))).length, 50);
    const requests = race.encode([search(q)], user);
    await meter.measure(`searches/${kind}`, () => race.load(requests, { seconds: options.seconds * 0.4 }));
  }
}

export async function searchIndex(race: FeedlogRace) {
  const { driver, meter } = race;
  const generation = async () => (await driver.projections()).find(({ name }) => name === 'search')!.generation;
  await driver.caughtUp();
  const old = await generation();
  const { cpuS } = await meter.measure('index', async (start) => {
    await driver.api.text(driver.operator, { method: 'POST', path: '/admin/projections/search/rebuild' });
    await race.until('the index', async () => (await generation()) !== old, start);
    return {};
  });
  meter.record('index/entry', { cpuUs: round((cpuS * 1e6) / race.entries, 0) });
}
