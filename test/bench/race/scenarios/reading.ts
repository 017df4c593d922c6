// More ways to read, which both products have.
import assert from 'node:assert/strict';
import { numbersOf, type Race } from './race.js';
import { everyNth, READ, ReaderApp, STARRED } from './reader-app.js';

/** The commonest word of the generated text that PostgreSQL does not drop as a stop word. */
const COMMON_WORD = 'one';

export async function deepPage(race: Race) {
  const depth = Math.round(race.entries * 0.9);
  const call = await race.driver.pageAt(race.reader, depth);
  const list = await race.checkList('deep', call, ({ length }) => length === 50);
  for (const place of [0, 49]) {
    const newer = await race.origin.ask('newerThan', numbersOf(list[place]!));
    // RSS dates are whole seconds, so neighbours can change places.
    assert(Math.abs(newer - depth - place) <= 5, `Entry ${newer} stands where ${depth + place} should`);
  }
  await race.measureBriefly('deep', [call]);
}

export async function starred(race: Race) {
  const app = await ReaderApp.logIn(race);
  const ids = everyNth(await app.ids(), 50);
  await app.tag(ids, { a: STARRED });
  await race.settle('starred');
  const call = race.driver.requests.starred();
  await race.checkList(
    'starred',
    call,
    (list) => list.length === Math.min(50, ids.length) && list.every(({ id }) => ids.includes(String(id))),
  );
  await race.measureBriefly('starred', [call]);
}

export async function commonWord(race: Race) {
  const call = race.driver.requests.search(COMMON_WORD);
  const word = new RegExp(`\\b${COMMON_WORD}\\b`, 'i');
  await race.checkList(
    'common',
    call,
    (list) => list.length === 50 && list.every(({ title, content }) => word.test(`${title} ${content}`)),
  );
  await race.measureBriefly('common', [call]);
}

export async function leaveATenthUnread(race: Race, row: string) {
  const { driver, reader } = race;
  const app = await ReaderApp.logIn(race);
  const unread = everyNth([...new Set(await app.ids())], 10);
  await driver.api.text(reader, driver.requests.markAllRead(reader));
  await app.tag(unread, { r: READ });
  await race.settle(row);
  return { app, unread };
}

export async function readerSync(race: Race) {
  const { app, unread } = await leaveATenthUnread(race, 'greader');
  await race.measureRepeated('greader', 3, async () => {
    await app.get('tag/list');
    const { subscriptions } = await app.get<{ subscriptions: unknown[] }>('subscription/list');
    assert.equal(subscriptions.length, race.feeds.length);
    const missed = race.entries - new Set(await app.ids()).size;
    assert(missed >= 0 && missed <= race.driver.idsMissedInPaging, `${missed} ids were missed`);
    await app.ids({ s: STARRED });
    const ids = await app.ids({ xt: READ });
    assert.deepEqual(ids.toSorted(), unread.toSorted());
    const items = await app.contents(ids);
    assert.equal(items.filter(({ summary }) => summary.content.length > 150).length, unread.length);
  });
}

export async function opmlExport(race: Race) {
  const call = race.driver.requests.opml();
  const text = await race.driver.api.text(race.reader, call);
  const urls = [...text.matchAll(/xmlUrl="([^"]*)"/g)].map(([, url]) => url);
  assert.deepEqual(urls.sort(), race.feeds.map(({ url }) => url).sort());
  await race.measureBriefly('opml', [call]);
}
