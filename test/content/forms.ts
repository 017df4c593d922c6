import { extractContent } from '../../src/features/scraping/extraction/extract.js';
import { sanitiseHtml } from '../../src/platform/html/sanitising/sanitise.js';

export const PAGE = 'https://gazette.example/harbour/tides';

const OPENING =
  'The harbour office has measured the tide every hour since the spring, and the readings now fill several thick notebooks, which two volunteers typed in and checked last month against the printed tables.';
const CLOSING =
  'New tables will be printed in the autumn, and until then the corrected times are pinned to the door of the office, where any skipper who crosses the bar can copy them down before setting out.';

/** The ids of anchors differ from one article to the next, so tests compare what follows their prefix. */
const withShortIds = (html: string) => html.replace(/feedlog-[\da-f]{10}-/g, 'n');

/** An entry's body as it is stored. It also checks that a second pass changes nothing. */
export function entry(html: string) {
  const once = sanitiseHtml(html, PAGE);
  expect(sanitiseHtml(once, PAGE)).toBe(once);
  return withShortIds(once);
}

/** What scraping gives for some markup in the middle of an article, and for `after`, which follows the article's body. */
export async function scraped(middle: string, after = '') {
  const { html, markdown, text } = await extractContent({
    url: PAGE,
    html: `<html><head><meta property="og:type" content="article"></head><body><nav><a href="/">Home</a></nav>
      <article><h1>Tides</h1><div class="post-content">${`<p>${OPENING}</p>`.repeat(2)}${middle}${`<p>${CLOSING}</p>`.repeat(2)}</div>${after}</article>`,
  });
  const rest = (written: string) =>
    written
      .replace(new RegExp(`(?:<p>)?(?:${OPENING}|${CLOSING})(?:</p>|\n\n)?`, 'g'), '')
      .replace(/^<div>(.*)<\/div>$/s, '$1')
      .replace(/\n+$/, '');
  return { html: withShortIds(rest(html)), markdown: rest(markdown), text: rest(text) };
}
