import assert from 'node:assert/strict';
import { round } from '../figures.js';
import type { FeedlogRace, Race } from './race.js';

/** What a rebuild or a restart must leave as it was. */
async function answers({ driver, reader, corpus }: Race) {
  const { requests } = driver;
  const lists = [requests.unread(), requests.search(corpus.searchWords[0]!)];
  return Promise.all([driver.unreadTotal(reader), ...lists.map((list) => driver.entries(reader, list))]);
}

export async function rebuild(race: FeedlogRace) {
  const { driver, meter } = race;
  let events = 0;
  for await (const { items } of driver.pages(driver.operator, '/admin/events')) events += items.length;
  assert(events > race.entries, `The log lists ${events} events for ${race.entries} entries`);
  const before = await answers(race);
  const old = new Map((await driver.projections()).map(({ name, generation }) => [name, generation]));
  assert(old.has('search'));

  await meter.measure('rebuild', async (start) => {
    await driver.api.text(driver.operator, { method: 'POST', path: '/admin/projections/rebuild' });
    await race.until('the rebuild', async () =>
      (await driver.projections()).every(
        ({ name, state, lag, generation }) => generation !== old.get(name) && state === 'live' && lag === 0,
      ),
    );
    return { events, perSecond: round((events * 1e3) / (performance.now() - start), 0) };
  });
  assert.deepEqual(await answers(race), before);
}

export async function startUp(race: Race) {
  const { driver, meter, reader } = race;
  const before = await answers(race);
  await driver.pause();
  await meter.measure('start-up', async (start) => {
    await driver.resume();
    const readyMs = round(performance.now() - start, 0);
    await driver.entries(reader, driver.requests.unread());
    return { readyMs };
  });
  assert.deepEqual(await answers(race), before);
}
