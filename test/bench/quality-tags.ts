import { extractContent } from '../../src/features/scraping/extraction/extract.js';
import { findKeywords } from '../../src/features/scraping/stages/keywords/keywords.js';
import { parsePage } from '../../src/features/scraping/extraction/dom/parse-page.js';
import { readPages, readPagesOfType } from './quality-corpus.js';
import { distinctStems, mean } from './quality-metrics.js';

const TYPES = ['article', 'collection', 'documentation', 'forum', 'listing', 'product', 'service'];
const TAG_NAMES = /^(?:keywords|news_keywords|article:tag)$/i;

/** The keywords that a page's publisher gave it. The keyword stage never sees them. */
function tagsOf(html: string): string[] {
  return parsePage(html)
    .elements.filter(
      ({ tag, attributes }) => tag === 'meta' && TAG_NAMES.test(attributes.name ?? attributes.property ?? ''),
    )
    .flatMap(({ attributes }) => attributes.content?.split(/[,;]/) ?? []);
}

/** Prints how many of the publishers' own tags are among the first ten keywords, of those that the content has. */
export async function printTagRecall() {
  const news = readPages().map((page, index) => ({ ...page, isHeldOut: index % 3 === 2 }));
  const scores: { recall: number; isHeldOut: boolean }[] = [];
  for (const page of [...news, ...TYPES.flatMap(readPagesOfType)]) {
    const tags = distinctStems(tagsOf(page.html)).filter(Boolean);
    if (tags.length === 0) continue;
    const content = await extractContent(page);
    const text = ` ${distinctStems([`${content.title} ${content.text}`])[0]} `;
    const present = tags.filter((tag) => text.includes(` ${tag} `));
    if (present.length === 0) continue;
    const found = distinctStems((await findKeywords(content)).map(({ phrase }) => phrase)).slice(0, 10);
    const hits = present.filter((tag) => found.includes(tag)).length;
    scores.push({ recall: hits / Math.min(10, present.length), isHeldOut: page.isHeldOut });
  }
  console.log("\npublishers' tags among the first ten keywords");
  for (const heldOut of [false, true]) {
    const recalls = scores.filter(({ isHeldOut }) => isHeldOut === heldOut).map(({ recall }) => recall);
    console.log(
      `${heldOut ? 'held-out' : 'tuning'} part, ${recalls.length} pages: ${(100 * mean(recalls)).toFixed(1)}%`,
    );
  }
}
