import { extractContent } from '../../src/features/scraping/extraction/extract.js';
import { readPagesOfType } from './quality-corpus.js';
import { mean, wordF1 } from './quality-metrics.js';

/** The published F1 of rs-trafilatura on the whole development split of WCXB, of which the corpus is a sample. */
const BASELINES = {
  article: 0.932,
  documentation: 0.932,
  service: 0.844,
  forum: 0.808,
  collection: 0.716,
  listing: 0.707,
  product: 0.641,
};

const withoutJsonLd = (html: string) => html.replaceAll('ld+json', 'removed');
const withoutStructuredData = (html: string) =>
  withoutJsonLd(html).replace(/\b(?:itemtype|itemprop|og:type)\b/gi, 'removed');

async function score(prepare: (html: string) => string) {
  const scores = [];
  for (const [type, baseline] of Object.entries(BASELINES)) {
    for (const { html, url, text, isHeldOut } of readPagesOfType(type)) {
      const found = await extractContent({ html: prepare(html), url });
      scores.push({ type, baseline, isHeldOut, f1: wordF1(found.text, text ?? '') });
    }
  }
  return scores;
}

type Scores = Awaited<ReturnType<typeof score>>;

let scored: Promise<Scores> | undefined;
export const scorePageTypes = () => (scored ??= score((html) => html));

export async function printPageTypes() {
  const [asPublished, noJsonLd, noData] = [
    await scorePageTypes(),
    await score(withoutJsonLd),
    await score(withoutStructuredData),
  ];
  const printRow = (cells: string[]) =>
    console.log(
      cells
        .map((cell) => cell.padEnd(15))
        .join('')
        .trimEnd(),
    );
  console.log();
  printRow(['F1', 'pages', 'Feedlog', 'rs-trafilatura', 'tuning', 'held out', 'no JSON-LD', 'no types at all']);
  for (const type of [...Object.keys(BASELINES), 'all']) {
    const ofType = (scores: Scores) => scores.filter((page) => type === 'all' || page.type === type);
    const f1Of = (scores: Scores) => mean(ofType(scores).map(({ f1 }) => f1)).toFixed(3);
    const pages = ofType(asPublished);
    printRow([
      type,
      String(pages.length),
      f1Of(pages),
      mean(pages.map(({ baseline }) => baseline)).toFixed(3),
      f1Of(pages.filter(({ isHeldOut }) => !isHeldOut)),
      f1Of(pages.filter(({ isHeldOut }) => isHeldOut)),
      f1Of(noJsonLd),
      f1Of(noData),
    ]);
  }
}
