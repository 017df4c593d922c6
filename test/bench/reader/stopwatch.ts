import { EventEmitter, once } from 'node:events';
import type { Page } from 'playwright-core';

/** CSS selectors of what a product shows. */
export interface Landmarks {
  /** The first row of the unread list. */
  list: string;
  /** The title of an article whose text is there. */
  article: string;
}

/** Reports each key, and the end of the frame in which a landmark appears or changes. It is the same for both products. */
const probe = (landmarks: Landmarks) => `
  const now = () => performance.timeOrigin + performance.now();
  addEventListener('keydown', (event) => report('key', performance.timeOrigin + event.timeStamp), true);
  const seen = {};
  new MutationObserver(() => {
    for (const [name, selector] of Object.entries(${JSON.stringify(landmarks)})) {
      const element = document.querySelector(selector);
      if (element && element !== seen[name]) requestAnimationFrame(() => setTimeout(() => report(name, now())));
      seen[name] = element;
    }
  }).observe(document, { childList: true, subtree: true });`;

/** Times a page by the browser's own clock, across navigations. */
export class Stopwatch {
  private readonly reports = new EventEmitter();
  private lastKeyAt = 0;

  constructor(private readonly page: Page) {}

  async install(landmarks: Landmarks) {
    await this.page.exposeFunction('report', (name: string, at: number) => this.reports.emit(name, at));
    await this.page.addInitScript(`{${probe(landmarks)}}`);
    this.reports.on('key', (at) => (this.lastKeyAt = at));
    return this;
  }

  /** Milliseconds from the last of the keys until the landmark is painted. */
  async afterKeys(keys: string[], landmark: keyof Landmarks) {
    const painted = this.painted(landmark);
    for (const key of keys) await this.page.keyboard.press(key);
    const milliseconds = (await painted) - this.lastKeyAt;
    // A new page takes keys only once its script has run.
    await this.page.waitForLoadState();
    return milliseconds;
  }

  /** Milliseconds from the start of a navigation until the landmark is painted. */
  async afterLoad(url: string, landmark: keyof Landmarks) {
    await this.page.goto('about:blank');
    const painted = this.painted(landmark);
    await this.page.goto(url);
    return (await painted) - (await this.page.evaluate(() => performance.timeOrigin));
  }

  private async painted(landmark: string): Promise<number> {
    return (await once(this.reports, landmark, { signal: AbortSignal.timeout(60_000) }))[0];
  }
}
