import { Feedlog } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

// A page of 2 from 1,800 entries is found by testing entries one by one, and a page of 1,000 by a whole search.
it('gives the same first pages for common terms as a whole search does', async () => {
  const user = await feedlog.user();
  const items = posts(1, 900).map((post, age) => ({
    ...post,
    content: [age % 5 ? 'very usual' : 'usual very', age > 40 && 'formerly', age % 7 === 0 && 'rare'].join(' '),
  }));
  await user.ok('POST', '/source', { url: publisher.feed(items).url });
  await user.ok('POST', '/source', { url: publisher.feed(items).url, userAgent: 'Private' });
  const newest = (await user.ok('GET', '/userfeeds?limit=3')).items.map(({ id }) => id);
  await user.ok('POST', '/userfeeds/read', { ids: newest });

  const queries = ['usual', '"very usual"', '-"very usual"', 'formerly', 'usual -rare', 'usual OR rare'];
  for (const rest of ['', '&order=oldest', '&is_read=false', '&is_read=true']) {
    for (const q of queries) {
      const path = `/userfeeds?content=false&q=${encodeURIComponent(q)}${rest}`;
      const paged = [];
      for (let cursor: string | null = ''; cursor !== null && paged.length < 6;) {
        const page = await user.ok('GET', `${path}&limit=2${cursor && `&cursor=${cursor}`}`);
        paged.push(...page.items);
        cursor = page.next;
      }
      expect([path, paged]).toEqual([path, (await user.ok('GET', `${path}&limit=1000`)).items.slice(0, 6)]);
    }
  }
});
