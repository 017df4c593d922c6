import assert from 'node:assert/strict';
import type { Page } from '../drivers/feedlog.js';
import { round } from '../figures.js';
import type { FeedlogRace } from './race.js';

const stages = ['seoKeywords', 'sentimentAnalysis'];
const TIMES = 20;
/** An entry costs about as much as a scrape task, so all 1,000 feeds would take minutes. */
const FEEDS = 100;

interface Entry {
  id: string;
  content: string;
  processing: { status: string; fullText: string | null; keywords: unknown[] | null } | null;
}

function isDone({ processing }: Entry) {
  assert.notEqual(processing?.status, 'failed', JSON.stringify(processing));
  return processing?.status === 'completed';
}

/** Some sources ask for full text, and then each of their feeds publishes one entry. */
export async function fullText(race: FeedlogRace) {
  const { driver, meter, origin, reader } = race;
  const feeds = race.feeds.slice(0, FEEDS);
  const sources: string[] = [];
  for await (const { items } of driver.pages<{ id: string; url: string }>(reader, '/source'))
    sources.push(...items.filter(({ url }) => feeds.some((feed) => feed.url === url)).map(({ id }) => id));
  const ask = (body: object) => race.encode(sources.map((id) => ({ method: 'PUT', path: `/source/${id}`, body })));
  await meter.measure('full-text/ask', () => race.load(ask({ stages }), { count: sources.length }));

  for (const { f } of feeds) await origin.ask('publishIn', f, 1);
  race.entries += feeds.length;
  const newest = `/userfeeds?content=false&limit=${feeds.length}`;
  const row = await meter.measure('full-text/new', async (start) => {
    await Promise.all(sources.map((id) => race.post(`/source/${id}/refresh`)));
    await race.until('the pages', async () => (await origin.ask('stats')).other >= feeds.length, start);
    await race.until('the stages', async () => (await race.get<Page<Entry>>(newest)).items.every(isDone), start);
    return { perSecond: round((feeds.length * 1e3) / (performance.now() - start), 1) };
  });
  meter.record('full-text/entry', { cpuMs: round((row.cpuS * 1e3) / feeds.length, 1) });

  const list = { path: '/userfeeds?limit=50' };
  const { items } = await race.get<Page<Entry>>(list.path);
  assert(items.slice(0, feeds.length).every(({ processing }) => processing?.fullText && processing.keywords?.length));
  await race.measureBriefly('full-text/list', [list]);
  await race.load(ask({ fullText: false }), { count: sources.length });

  const done = ({ id }: Entry) => race.until('the entry', async () => isDone(await race.get(`/userfeed/${id}`)));
  const oldest = (await race.get<Page<Entry>>(`/userfeeds?order=oldest&limit=${TIMES}`)).items;
  await race.measureRepeated('full-text/demand', TIMES, async (turn) =>
    done(await race.post(`/userfeed/${oldest[turn]!.id}/process`, { stages })),
  );
  await race.measureRepeated('full-text/save', TIMES, async (turn) =>
    done(await race.post('/userfeeds', { url: `${feeds[turn]!.site}pages/${turn}` })),
  );
}
