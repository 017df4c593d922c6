import { type Page, posts, type Publisher } from '../../support/publisher.js';
import { article, receiver } from '../../support/scraping.js';

/** A feed that keeps all its posts, so that every subscriber must end with all of them. */
export class GrowingFeed {
  published = 0;
  /** How many posts an acknowledged subscription or refresh has seen. */
  fetched = 0;

  constructor(
    readonly page: Page,
    private readonly mostPosts = Infinity,
  ) {
    this.grow(3);
  }

  grow(by: number) {
    this.published = Math.min(this.published + by, this.mostPosts);
    this.page.publish(posts(1, this.published));
    // A validator that is saved before its entries would hide them for good.
    this.page.headers.etag = `"${this.published}"`;
  }
}

/** What the users of one server subscribe to, scrape and are called back at. */
export class Sites {
  readonly feeds: GrowingFeed[] = [];
  readonly article;
  readonly webhook;

  constructor(
    readonly publisher: Publisher,
    private readonly mostPosts = Infinity,
  ) {
    this.article = publisher.page(article());
    this.webhook = receiver(publisher.page(''));
  }

  newFeed() {
    const feed = new GrowingFeed(this.publisher.page(''), this.mostPosts);
    this.feeds.push(feed);
    return feed;
  }
}
