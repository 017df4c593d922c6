import fc from 'fast-check';
import type { Content } from './content.js';
import { packContent, unpackContent } from './stored-content.js';

const contentOf = (paragraphs: string[]): Content => ({
  url: 'https://site.test/figs',
  title: 'Figs',
  author: null,
  publishedAt: null,
  language: 'en',
  text: paragraphs.join('\n\n'),
  markdown: paragraphs.map((text) => `*${text}*`).join('\n\n'),
  html: paragraphs.map((text) => `<p><em>${text}</em></p>`).join(''),
  renderedBy: 'http',
});

it('gives back exactly the content that was stored', () => {
  const text = fc.string({ unit: 'binary', maxLength: 200, size: 'max' });
  const paragraphs = fc.array(fc.oneof(text, fc.constantFrom('\ufeff', '\ud83d', 'Figs like a wall. '.repeat(20))));
  let packed = 0;
  fc.assert(
    fc.property(paragraphs.map(contentOf), (content) => {
      const stored = JSON.parse(JSON.stringify(packContent(content)));
      if (stored.deltas) packed++;
      expect(JSON.stringify(stored.deltas ? unpackContent(stored) : stored)).toBe(JSON.stringify(content));
    }),
    { seed: 16, numRuns: 300 },
  );
  expect(packed).toBeGreaterThan(50);
});

it('stores a long page in little more than its HTML', () => {
  const content = contentOf(fc.sample(fc.lorem({ maxCount: 300, size: 'max' }), { seed: 16, numRuns: 100 }));
  expect(JSON.stringify(packContent(content)).length).toBeLessThan(1.1 * content.html.length);
});
