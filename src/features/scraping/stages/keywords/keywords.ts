import { normalised, singleSpaced } from '../../../../platform/html/characters.js';
import { identifyLanguage } from '../../extraction/metadata/language.js';
import type { PhraseFinder } from './candidates.js';
import { chooseKeywords, type Keyword } from './choose.js';
import { withoutForeignLines } from './foreign-lines.js';
import { proseOf } from './prose.js';

export type { Keyword };

export interface KeywordInput {
  title: string | null;
  /** The page's content, sanitised. */
  html: string;
  /** ISO 639-1; found from the text when null. */
  language: string | null;
}

const MAX_KEYWORDS = 15;
/** Scores fall with position, so reading further would cost time and change next to nothing. */
const LONGEST_TEXT = 15_000;
const LONGEST_HTML = 500_000;
const LONGEST_HEADING = 300;
const MAX_HEADINGS = 100;

const tidy = (text: string, limit: number): string => normalised(text.slice(0, limit), 'NFC').replaceAll('\u00ad', '');

/** The phrases that say what a page is about, in lower case and best first. The best scores 1. */
export async function findKeywords(page: KeywordInput): Promise<Keyword[]> {
  const prose = proseOf(page.html.slice(0, LONGEST_HTML));
  const title = singleSpaced(tidy(page.title ?? '', LONGEST_HEADING));
  const text = tidy(prose.text, LONGEST_TEXT);
  const headings = prose.headings.slice(0, MAX_HEADINGS).map((heading) => tidy(heading, LONGEST_HEADING));
  const language = page.language ?? (await identifyLanguage(`${title} ${text}`, undefined)) ?? 'en';
  return chooseKeywords(
    title,
    { headings, text: withoutForeignLines(text, language) },
    await finderFor(language),
    MAX_KEYWORDS,
  );
}

async function finderFor(language: string): Promise<PhraseFinder> {
  return language === 'en'
    ? (await import('./english/english-candidates.js')).englishFinder()
    : (await import('./other-languages/stop-word-candidates.js')).stopWordFinder(language);
}
