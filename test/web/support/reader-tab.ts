import { AxeBuilder } from '@axe-core/playwright';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { type Feedlog, PASSWORD } from '../../support/feedlog.js';
import { DESKTOP, launchBrowser } from './browser.js';

/** The reader in a browser profile of its own. */
export class ReaderTab {
  constructor(
    readonly page: Page,
    private readonly feedlog: Feedlog,
  ) {}

  /** Gives a way to open tabs. They close after each test, which fails if one threw, broke the policy or left loopback. */
  static forTests(feedlog: Feedlog) {
    let browser: Browser;
    const complaints: string[] = [];
    beforeAll(async () => void (browser = await launchBrowser()));
    afterAll(() => browser.close());
    afterEach(async () => {
      await Promise.all(browser.contexts().map((context) => context.close()));
      expect(complaints.splice(0)).toEqual([]);
    });
    return async (user?: { username: string }, options: BrowserContextOptions = DESKTOP) => {
      // Installing the service worker in each profile is slow.
      const context = await browser.newContext({ locale: 'en-GB', serviceWorkers: 'block', ...options });
      context.setDefaultTimeout(15_000);
      const page = await context.newPage();
      page.on('pageerror', (error) => complaints.push(error.message));
      page.on(
        'console',
        (line) =>
          line.type() === 'error' && !/Failed to load resource/.test(line.text()) && complaints.push(line.text()),
      );
      page.on(
        'request',
        (request) => /^(http:\/\/127\.0\.0\.[12]:|data:)/.test(request.url()) || complaints.push(request.url()),
      );
      const tab = new ReaderTab(page, feedlog);
      if (user) {
        const data = { username: user.username, password: PASSWORD };
        await page.request.post(`${feedlog.url}/session`, { data, headers: { 'feedlog-client': 'web' } });
      }
      return tab;
    };
  }

  get rows() {
    return this.page.getByRole('list', { name: 'Entries' }).getByRole('link');
  }

  get article() {
    return this.page.getByRole('article');
  }

  async open(view = '') {
    await this.page.goto(`${this.feedlog.url}/#/${view}`);
  }

  button(name: string | RegExp) {
    return this.page.getByRole('button', { name, exact: true });
  }

  link(name: string | RegExp) {
    return this.page.getByRole('link', { name, exact: true });
  }

  field(label: string) {
    return this.page.getByLabel(label, { exact: true });
  }

  row(title: string) {
    return this.rows.filter({ has: this.page.getByText(title, { exact: true }) });
  }

  sees(text: string | RegExp) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  seesHeading(name: string) {
    return this.page.getByRole('heading', { name, exact: true }).waitFor();
  }

  seesUnread(count: number) {
    return this.link(count > 0 ? `Unread ${count} unread` : 'Unread').waitFor();
  }

  async choose(menu: string, item: string | RegExp) {
    await this.button(menu).click();
    await this.button(item).click();
  }

  async press(...keys: string[]) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async enterAs(username: string, password = PASSWORD) {
    await this.field('Username').fill(username);
    await this.field('Password').fill(password);
    await this.press('Enter');
  }

  /** No serious or critical finding of axe, and nothing wider than the screen. */
  async expectAccessible() {
    const { violations } = await new AxeBuilder({ page: this.page })
      .setLegacyMode()
      .options({ resultTypes: ['violations'] })
      .analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
    const overflowing = await this.page
      .locator('html, .page, .article-scroller, .entry-rows, dialog')
      .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.className));
    expect(overflowing).toEqual([]);
  }
}
