import { pick } from '../../../bench/race/origin/random.js';
import type { Page } from '../../../support/publisher.js';
import { article, PARAGRAPHS } from '../../../support/scraping.js';
import { crawlEnded, pageWith } from '../../../support/site.js';
import { Workload } from './workload.js';

const PAGES = 7;

interface Crawl {
  pages: Page[];
  id?: string;
  /** How often each page had been fetched when its task was first seen to be completed. */
  finished: Map<Page, number>;
}

/** Runs one crawl after another, erases some, and meanwhile scrapes in one call through both APIs. */
export class Crawling extends Workload {
  private readonly article = this.publisher.page(article());
  private current?: Crawl;
  private started = 0;
  /** The crawls that have completed and were not erased. */
  private readonly kept: string[] = [];
  private erasing?: string;
  private readonly answeredTasks: string[] = [];

  async setUp() {
    await this.scrapeAndWait();
  }

  async step() {
    await this.erase();
    const crawl = (this.current ??= this.newCrawl());
    const path = await this.start(crawl);
    await pick(this.random, [this.scrapeAndWait, this.scrapeAsFirecrawl])();
    for (const { url } of await this.client.list(`${path}/tasks?status=completed`)) {
      const page = crawl.pages.find((each) => each.url === url)!;
      if (!crawl.finished.has(page)) crawl.finished.set(page, page.requests.length);
    }
    if ((await this.client.ok('GET', path)).status !== 'in_progress') await this.finish(crawl);
  }

  async audit() {
    await this.erase();
    if (this.current) await this.finish(this.current);
    await this.erase();
    const listed = await this.client.list('/crawl?limit=1000');
    expect(listed.map(({ crawlId }) => crawlId).sort()).toEqual(this.kept.toSorted());
    for (const id of this.answeredTasks.splice(0))
      expect((await this.client.ok('GET', `/scrape/${id}?include=data`)).data.content.text).toContain(PARAGRAPHS[0]);
  }

  /** A request that got no answer is repeated under its key. */
  private async start(crawl: Crawl) {
    const { url } = crawl.pages[0]!;
    const body = { url, stages: [], render: 'never', sitemap: 'skip' };
    crawl.id ??= (await this.client.ok('POST', '/crawl', body, { 'idempotency-key': url })).crawlId;
    return `/crawl/${crawl.id}`;
  }

  private async finish(crawl: Crawl) {
    const path = await this.start(crawl);
    expect(await crawlEnded(this.client, path)).toMatchObject({ status: 'completed', total: PAGES, completed: PAGES });
    const tasks = await this.client.list(`${path}/tasks`);
    expect(tasks.map(({ url }) => url).sort()).toEqual(crawl.pages.map(({ url }) => url));
    expect([...crawl.finished].filter(([page, times]) => page.requests.length > times)).toEqual([]);
    this.current = undefined;
    if (this.random() < 0.5) this.erasing = path;
    else this.kept.push(crawl.id!);
  }

  private async erase() {
    if (this.erasing) expect([204, 404]).toContain((await this.client.send('DELETE', this.erasing)).status);
    this.erasing = undefined;
  }

  private readonly scrapeAndWait = async () => {
    const body = { url: this.article.url, stages: [] };
    this.answeredTasks.push((await this.client.ok('POST', '/scrape', body, { prefer: 'wait=30' })).taskId);
  };

  private readonly scrapeAsFirecrawl = async () => {
    const { data } = await this.client.ok('POST', '/v2/scrape', { url: this.article.url, timeout: 90_000 });
    expect(data.markdown).toContain(PARAGRAPHS[0]);
    this.answeredTasks.push(data.metadata.scrapeId);
  };

  /** Each page links to the first, and to two more. */
  private newCrawl(): Crawl {
    const folder = `/${this.user.id}/crawl-${++this.started}`;
    const pages = Array.from({ length: PAGES }, (_, n) => {
      const links = [0, 2 * n + 1, 2 * n + 2].filter((to) => to < PAGES).map((to) => `${folder}/${to}`);
      return this.publisher.page(pageWith(`Page ${n}`, links), `${folder}/${n}`);
    });
    return { pages, finished: new Map() };
  }
}
