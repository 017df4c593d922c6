// Entries of different feeds that tell the same story share a link or a title. A timeline keeps a hash of each.
import { withoutTracking } from '../../../platform/html/tracking.js';
import { linkHash } from '../identity/fingerprint.js';
import { hashOf } from '../identity/identity.js';

export interface StoryKeys {
  linkKey: number;
  titleKey: number;
}

/** The key of a link or a title that could be any story's. */
export const NO_KEY = 0;

/** 52 bits, which a number holds exactly. */
const HEX_DIGITS = 13;
const MIN_WORDS = 5;
const MIN_LETTERS = 20;
/** For scripts that put no spaces between words. */
const MIN_UNSPACED_LETTERS = 10;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const HOME_PAGE = /^\w+:\/\/[^/?#]*\/?$/;

export function storyKeysOf({ url, title }: { url: string | null; title: string | null }): StoryKeys {
  const link = url && withoutTracking(url);
  const words = title?.normalize('NFKC').toLowerCase().match(WORD) ?? [];
  const letters = words.join('');
  const isLong =
    (words.length >= MIN_WORDS && letters.length >= MIN_LETTERS) ||
    (letters.match(UNSPACED)?.length ?? 0) >= MIN_UNSPACED_LETTERS;
  return {
    linkKey: link && !HOME_PAGE.test(link) ? keyOf(linkHash(link)) : NO_KEY,
    titleKey: isLong ? keyOf(hashOf(words.join(' '))) : NO_KEY,
  };
}

function keyOf(hex: string): number {
  return parseInt(hex.slice(0, HEX_DIGITS), 16);
}
