import { execFile } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'better-sqlite3';
import which from 'which';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { appUser } from '../support/clients/reader-app.js';

const NEWSBOAT = which.sync('newsboat', { nothrow: true });

(NEWSBOAT ? describe : describe.skip)(NEWSBOAT ? 'Newsboat' : 'Newsboat (skipped: it is not on PATH)', () => {
  const feedlog = Feedlog.forTests();
  const publisher = Publisher.forTests();

  /** Each has a cache of its own, as on another machine. */
  function install(login: string) {
    const home = mkdtempSync(join(feedlog.dataDir, 'newsboat-'));
    const file = (name: string) => join(home, name);
    const settings = {
      'urls-source': 'feedhq',
      'feedhq-url': feedlog.url,
      'feedhq-login': login,
      'feedhq-password': PASSWORD,
      // The special feeds are at feedhq.org, whatever `feedhq-url` says.
      'feedhq-show-special-feeds': 'no',
    };
    const config = Object.entries(settings).map(([name, value]) => `${name} "${value}"\n`);
    writeFileSync(file('config'), config.join(''));
    const run = (...flags: string[]) =>
      promisify(execFile)(NEWSBOAT!, ['-C', file('config'), '-c', file('cache'), ...flags], {
        env: { HOME: home, LANG: 'C.UTF-8', TERM: 'xterm' },
        timeout: 20_000,
      });
    return {
      sync: async () => parseInt((await run('-x', 'reload', 'print-unread')).stdout),
      async press(keys: string) {
        const running = run('-q');
        running.child.stdin!.end(keys);
        await running;
      },
      articles() {
        const cache = new Database(file('cache'), { readonly: true });
        const rows = cache.prepare('SELECT title, unread FROM rss_item ORDER BY guid').all();
        cache.close();
        return rows;
      },
    };
  }

  it('syncs, marks read, and syncs again', async () => {
    const { user, ids, feed, refresh, listed } = await appUser(feedlog, publisher);
    const [laptop, desktop] = [install(user.username), install(user.username)];
    expect([await laptop.sync(), await desktop.sync()]).toEqual([3, 3]);

    // Open the feed, toggle its first article, and quit.
    await laptop.press('\nNQ');
    expect(await listed('is_read=true')).toEqual([ids[0]]);
    expect(await desktop.sync()).toBe(2);

    // Mark the feed read, and quit.
    await laptop.press('AQ');
    expect(await listed('is_read=false')).toEqual([]);
    await user.ok('PUT', `/userfeed/${ids[2]}`, { is_read: false });
    feed.publish(posts(1, 4));
    await refresh();
    expect(await laptop.sync()).toBe(2);
    expect(laptop.articles()).toMatchObject([{ unread: 1 }, { unread: 0 }, { unread: 0 }, { unread: 1 }]);
  });

  it('takes titles and folder names as text', async () => {
    const user = await feedlog.user();
    const title = 'a < b && "c" ]]> é';
    const { id: category } = await user.ok('POST', '/category', { name: 'read' });
    const { url } = publisher.feed([{ guid: 'a', title }]);
    await user.ok('POST', '/source', { url, category, name: '</title><entry>\u0001&' });
    const newsboat = install(user.username);
    await newsboat.sync();
    expect(newsboat.articles()).toEqual([{ title, unread: 1 }]);
  });
});
