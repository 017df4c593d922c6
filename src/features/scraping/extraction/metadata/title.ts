import { singleSpaced } from '../../../../platform/html/characters.js';
import { htmlToText } from '../../../../platform/html/sanitising/plain-text.js';
import { readableText } from '../../../../platform/html/text/readable-text.js';
import { findAll, type Page, type PageElement, rawText } from '../../../../platform/html/tree.js';
import { ARTICLE_TYPE, type StructuredData, typesOf } from './structured-data.js';

const LONGEST_TITLE = 500;
const SEPARATOR = / [|–—·•»:-]{1,2} |[|｜]/;

/** One line from a value that publishers often fill with entities or tags. */
export function plainLine(value: unknown): string {
  return typeof value === 'string' ? htmlToText(value.slice(0, LONGEST_TITLE)) : '';
}

const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const mayBeHeadline = ({ tag, attributes, holdsBlocks }: PageElement): boolean =>
  tag === 'h2' || (!holdsBlocks && /^(?:h3|p|div)$/.test(tag) && /tit[lur]|headline/i.test(attributes.class ?? ''));

/** The page's title without the name of its site, and the heading that matches it. */
export function findTitle(page: Page, data: StructuredData, url: string): { title: string; heading?: PageElement } {
  const textOf = (element: PageElement): string => singleSpaced(rawText(element)).slice(0, LONGEST_TITLE);
  const shownOf = (heading: PageElement): string => singleSpaced(readableText(heading)).slice(0, LONGEST_TITLE);
  const titleTag = page.elements.find(
    ({ tag, parent }) => tag === 'title' && /^(?:head|html|body)$/.test(parent?.tag ?? ''),
  );
  const article = data.things.find((thing) => typesOf(thing).some((type) => ARTICLE_TYPE.test(type)));
  const host = URL.parse(url)?.hostname.replace(/^www\./, '') ?? '';
  const siteNames = [data.meta.get('og:site_name') ?? '', host, ...host.split('.')].map(letters);
  const isSiteName = (text: string): boolean => siteNames.includes(letters(text));

  const declared = [data.meta.get('og:title'), data.meta.get('twitter:title'), titleTag && textOf(titleTag)]
    .map((title) => singleSpaced(title ?? '').slice(0, LONGEST_TITLE))
    .concat(plainLine(article?.headline))
    .filter((title) => title !== '');
  const titles = declared.filter((title) => !isSiteName(title)).map((title) => withoutSite(title, isSiteName));

  // A heading must match the title's first part, or most of it. A logo in an <h1> matches only the last part.
  const forms = titles.map((title) => ({ whole: letters(title), first: letters(title.split(SEPARATOR)[0] ?? '') }));
  const matchesTitle = (heading: PageElement): boolean => {
    const shown = letters(textOf(heading));
    return (
      shown !== '' &&
      forms.some(({ whole, first }) => shown === first || (whole.includes(shown) && shown.length > whole.length * 0.6))
    );
  };
  const firstLevel = findAll(page.root, ({ tag }) => tag === 'h1');
  const match = firstLevel.find(matchesTitle) ?? findAll(page.root, mayBeHeadline).find(matchesTitle);
  if (match) return { title: shownOf(match), heading: match };
  const heading = firstLevel.find((h1) => textOf(h1) !== '' && !isSiteName(textOf(h1)));
  return { title: titles[0] ?? (heading ? shownOf(heading) : (declared[0] ?? '')), heading };
}

function withoutSite(title: string, isSiteName: (text: string) => boolean): string {
  const [first = '', ...rest] = title.split(SEPARATOR);
  const last = rest.at(-1);
  if (last === undefined) return title;
  if (isSiteName(last)) return title.slice(0, title.length - last.length).replace(/[ |｜–—·•»:-]{1,4}$/, '');
  return isSiteName(first) ? title.slice(first.length).replace(/^[ |｜–—·•»:-]{1,4}/, '') : title;
}
