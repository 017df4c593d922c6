import type { Page } from 'playwright-core';
import { mb, percentiles, round, timed } from '../race/figures.js';

const FRAMES = 240;

/** Scrolls by a row and a half in each frame, from the middle of the list, and gives the time between frames. */
const SCROLL = `(async () => {
  const list = document.querySelector('.entry-rows');
  list.scrollTop = list.scrollHeight / 2;
  const times = [];
  while (times.length <= ${FRAMES}) {
    times.push(await new Promise(requestAnimationFrame));
    list.scrollTop += 120;
  }
  return times.slice(1).map((time, index) => time - times[index]);
})()`;

/** Loads every entry into the reader's list by scrolling to its end, and then scrolls through it. */
export async function measureLongList(page: Page, url: string, entries: number) {
  await page.goto(`${url}/#/all`);
  const loadMs = await timed(() =>
    page.waitForFunction(
      (last) => {
        document.querySelector('.entry-rows')?.scrollTo(0, 1e9);
        return document.querySelector(`[aria-posinset="${last}"]`);
      },
      entries,
      { timeout: 300_000 },
    ),
  );
  const frames = await page.evaluate<number[]>(SCROLL);
  const session = await page.context().newCDPSession(page);
  await session.send('HeapProfiler.collectGarbage');
  return {
    'seconds to load all': round(loadMs / 1000, 1),
    'ms a frame, median': percentiles(frames).p50ms,
    'ms a frame, p99': percentiles(frames).p99ms,
    'rows in the page': await page.locator('.entry-row').count(),
    'heap, MB': mb((await session.send('Runtime.getHeapUsage')).usedSize),
  };
}
