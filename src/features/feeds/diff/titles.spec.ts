import { diffFeed } from './diff-feed.js';
import { NONE_KNOWN } from './feed-diff.js';

it.each([
  ['10&lt;sup&gt;6&lt;/sup&gt; m', '10⁶ m'],
  ['<![CDATA[H<sub>2</sub>O]]>', 'H₂O'],
  ['x<sup>2</sup>', 'x²'],
  ['Styling &lt;sup&gt;', 'Styling <sup>'],
])('stores the title %s as %s', async (written, title) => {
  const bytes = Buffer.from(`<rss version="2.0"><channel><item><title>${written}</title></item></channel></rss>`);
  const diff = await diffFeed({
    bytes,
    url: 'https://gazette.example/feed',
    contentType: undefined,
    known: NONE_KNOWN,
  });
  expect(JSON.stringify(diff)).toContain(`"title":"${title}"`);
});
