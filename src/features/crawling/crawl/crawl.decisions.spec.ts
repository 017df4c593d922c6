import fc from 'fast-check';
import { pageKey } from '../links/page-address.js';
import {
  addPages,
  completeIfDone,
  delayLeftMs,
  endCrawl,
  endPages,
  redirectPage,
  requestCrawl,
  startPages,
} from './crawl.decisions.js';
import { pageOfTask, taskOfPage } from './crawl.events.js';
import { crawlAggregate } from './crawl.js';
import { totalOf } from './progress.js';

const NOW = Date.parse('2030-01-01');
const address = (n: number | string) => `https://site.example/${n}`;
const linksTo = (pages: (number | string)[]) => ({
  pages: [...new Set(pages)].map((n) => ({ url: address(n), title: null, key: pageKey(address(n), false) })),
  disallowed: [],
});

/** A crawl's stream in memory, with its first page started. */
function begin({ limit = 100, concurrency = 4, maxDepth = null, delayMs = 0 } = {}) {
  const found = [];
  let crawl;
  const apply = (events) => {
    for (const event of events) {
      crawl = crawlAggregate.evolve(crawl, { ...event, at: new Date(NOW).toISOString() });
      const { first, depth, urls } = event.data;
      if (event.type === 'CrawlPagesFound') found.push(...urls.map((url, n) => ({ page: first + n, url, depth })));
    }
  };
  const request = { crawl: 'c1', url: address(0), limit, concurrency, delayMs, discovery: { maxDepth } };
  apply(requestCrawl(undefined, request, [request.url]));
  apply(startPages(crawl, found));
  return { crawl, apply, found };
}

/** Runs a crawl to its end, with `pick` choosing which open page ends next. Gives the pages that it completed. */
function run(
  options,
  linksOf: (page: string) => (number | string)[] | 'skip',
  pick: (count: number) => number = () => 0,
) {
  const { crawl, apply, found } = begin(options);
  const completed = [];
  while (crawl.progress.status === 'in_progress') {
    expect(crawl.open.size).toBeLessThanOrEqual(crawl.request.concurrency);
    const { page, url, depth } = [...crawl.open.values()][pick(crawl.open.size)];
    const links = linksOf(url.split('/').at(-1));
    if (links !== 'skip') completed.push(url);
    if (links !== 'skip') apply(addPages(crawl, depth + 1, linksTo(links)));
    apply(endPages(crawl, [{ page, outcome: links === 'skip' ? 'skipped' : 'completed' }]));
    apply(startPages(crawl, found));
    apply(completeIfDone(crawl));
  }
  expect(totalOf(crawl.progress, crawl.request.limit)).toBe(completed.length);
  return completed;
}

it('reaches exactly the pages within its depth, once each, in whatever order they end', () => {
  const site = fc.array(fc.array(fc.nat(19), { maxLength: 3 }), { minLength: 20, maxLength: 20 });
  const depth = fc.option(fc.nat(4));
  fc.assert(
    fc.property(site, depth, fc.infiniteStream(fc.nat()), (links, maxDepth, order) => {
      let within = new Set([0]);
      for (let step = 0; step < (maxDepth ?? 20); step++)
        within = new Set([...within].flatMap((n) => [n, ...links[n]]));
      const completed = run(
        { maxDepth },
        (page) => links[page],
        (count) => order.next().value % count,
      );
      expect(completed.sort()).toEqual([...within].map(address).sort());
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('stops at its limit on a site with endless links, and replaces the pages that it skips', () => {
  const linksOf = (page: string) => (page.endsWith('x') ? 'skip' : [`${page}x`, `${page}a`, `${page}b`]);
  expect(run({ limit: 25 }, linksOf)).toHaveLength(25);
});

it('ends when nearly every link is skipped', () => {
  const many = Array.from({ length: 5000 }, (_, n) => n);
  let skipped = 0;
  expect(run({ limit: 10 }, (page) => (page === '0' ? many : (skipped++, 'skip')))).toHaveLength(1);
  expect(skipped).toBe(119);
});

it('lets only one page follow a redirect to an address, as often as it needs', () => {
  const { crawl, apply, found } = begin();
  apply(addPages(crawl, 1, linksTo([1, 2])));
  apply(startPages(crawl, found));
  const follows = (page: number, target: string | number) => {
    const { events, result } = redirectPage(crawl, page, address(target));
    apply(events);
    return result;
  };
  expect([follows(1, '1/'), follows(1, 'new'), follows(1, 'new')]).toEqual([true, true, true]);
  expect([follows(2, 'new'), follows(2, 1), follows(2, 0)]).toEqual([false, false, false]);
  expect(addPages(crawl, 1, linksTo(['new']))).toEqual([]);
});

it('counts a page once, and takes nothing on after its end', () => {
  const { crawl, apply, found } = begin();
  apply(addPages(crawl, 1, linksTo([1])));
  apply(endPages(crawl, [{ page: 0, outcome: 'completed' }]));
  expect(endPages(crawl, [{ page: 0, outcome: 'completed' }])).toEqual([]);
  apply(endCrawl(crawl, { status: 'cancelled' }));
  expect([addPages(crawl, 1, linksTo([2])), startPages(crawl, found), completeIfDone(crawl)]).toEqual([[], [], []]);
});

it('waits for its delay after a page, but not for a clock that was far ahead', () => {
  const { crawl, apply } = begin({ delayMs: 5000 });
  apply(endPages(crawl, [{ page: 0, outcome: 'completed' }]));
  expect([NOW + 1000, NOW + 5000, NOW - 86_400_000].map((now) => delayLeftMs(crawl, now))).toEqual([4000, 0, 0]);
});

it("finds a page from its task's id, and none for any other task", () => {
  expect(pageOfTask(taskOfPage('c0a1b', 12))).toEqual({ crawl: 'c0a1b', page: 12 });
  expect(['t0a1b', 'entry-12'].map(pageOfTask)).toEqual([undefined, undefined]);
});
