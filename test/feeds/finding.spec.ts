import { Feedlog } from '../support/feedlog.js';
import { posts, Publisher, rss } from '../support/publisher.js';

const feedlog = Feedlog.forTests();
const PAGE = '<!doctype html><title>A site</title><p>Welcome';

async function subscribe(url: string) {
  return (await feedlog.user()).send('POST', '/source', { url });
}

describe('a site that names no feed', () => {
  let site: Publisher;
  beforeEach(async () => void (site = await new Publisher().start()));
  afterEach(() => site.stop());

  it('is searched at the usual addresses, past pages that stand in for a 404', async () => {
    site.page(PAGE, '/feed');
    const feed = site.page(rss(posts(1, 2)), '/atom.xml');
    expect((await subscribe(site.page(PAGE, '/').url)).body).toMatchObject({ url: feed.url, unread: 2 });
  });

  it('is searched below the typed page before its root', async () => {
    const [own, root] = [site.page(rss([]), '/blog/index.xml'), site.page(rss([]), '/feed')];
    expect((await subscribe(site.page(PAGE, '/blog/index.html').url)).body.url).toBe(own.url);
    expect((await subscribe(site.page(PAGE, '/about').url)).body.url).toBe(root.url);
  });

  it('is followed when it only redirects, to a feed or to a page that names one', async () => {
    const stub = (target, path) => site.page(`<html><meta http-equiv="refresh" content="0; url=${target}">`, path);
    const feed = site.page(rss([]), '/posts/latest');
    site.page(`${PAGE}<link rel="alternate" type="application/rss+xml" href="latest">`, '/posts/');
    expect((await subscribe(stub('/posts/latest', '/old').url)).body.url).toBe(feed.url);
    expect((await subscribe(stub('/posts/', '/').url)).body.url).toBe(feed.url);
  });

  it('is left alone once it says that it is overloaded', async () => {
    site.page('', '/feed').status = 503;
    const next = site.page(rss([]), '/rss');
    expect((await subscribe(site.page(PAGE, '/').url)).status).toBe(422);
    expect(next.requests).toEqual([]);
  });
});
