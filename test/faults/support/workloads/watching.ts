import { receiver } from '../../../support/scraping.js';
import { expectDelivered, titlesOf, Workload } from './workload.js';

const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

/** Watches a page's price, with a webhook on each change, and the links on the same page. */
export class Watching extends Workload {
  private readonly page = this.publisher.page('');
  private readonly webhook = receiver(this.publisher.page(''));
  private sources = { page: '', links: '' };
  private price = 0;
  /** The last price that a refresh of both sources has seen. The price changes only after that, so none is passed over. */
  private fetched = 0;

  async setUp() {
    this.raisePrice();
    const { url } = this.page;
    const page = await this.subscribe({ url, kind: 'page', selector: '.price' });
    this.sources = { page, links: await this.subscribe({ url, kind: 'links', selector: 'a' }) };
    // The star keeps a change from being pruned.
    await this.client.ok('POST', '/rules', { source: page, actions: { star: true, webhook: this.webhook.url } });
  }

  async step() {
    if (this.fetched === this.price) this.raisePrice();
    await this.refresh(this.sources.page);
    await this.refresh(this.sources.links);
    // A list waits for the rule.
    if ((await this.entries(`source=${this.sources.page}`)).length === this.price - 1) this.fetched = this.price;
  }

  async audit() {
    const changes = await this.entries(`source=${this.sources.page}`);
    const links = await this.entries(`source=${this.sources.links}`);
    expect(Math.min(changes.length + 1, links.length)).toBeGreaterThanOrEqual(this.fetched);
    expect(titlesOf(changes)).toEqual(
      upTo(changes.length)
        .map((n) => `Kettle: $${n} → $${n + 1}`)
        .sort(),
    );
    expect(titlesOf(links)).toEqual(
      upTo(links.length)
        .map((n) => `Offer ${n}`)
        .sort(),
    );
    expectDelivered(this.webhook, changes);
  }

  private raisePrice() {
    const links = upTo(++this.price).map((n) => `<a href="/offers/${n}">Offer ${n}</a>`);
    this.page.body = `<title>Kettle</title><p class="price">$${this.price}</p>${links.join(' ')}`;
    this.page.headers.etag = `"${this.price}"`;
  }
}
