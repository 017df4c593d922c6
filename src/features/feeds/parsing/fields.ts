import { decodeHTMLStrict } from 'entities';
import { linkAddressWithLogin } from '../../../platform/html/addresses.js';
import { escapeText, singleSpaced, withoutControls } from '../../../platform/html/characters.js';
import { htmlToText } from '../../../platform/html/sanitising/plain-text.js';
import {
  checkTagCount,
  MAX_DESCRIPTION_LENGTH,
  MAX_ENCLOSURES,
  MAX_LINE_LENGTH,
  MAX_TAG_LENGTH,
  MAX_TAGS,
  MAX_URL_LENGTH,
} from './limits.js';
import type { Enclosure } from './feed-document.js';

// A start tag alone, as in "Styling <dialog>" or "Vec<T>", is more likely a word than markup.
const MARKUP =
  /<\/(?:a|b|i|u|p|em|strong|span|div|font|code|su[bp]|small|cite|li|h\d|pre|table|blockquote)>|<br\s*\/>|<img\s+\w+=/i;

export function looksLikeHtml(text: string): boolean {
  return MARKUP.test(text) || /\S<br>/i.test(text);
}

export function textToHtml(text: string): string {
  return escapeText(text.trim())
    .replace(/(?:\r?\n){3}[\r\n]*/g, '\n\n')
    .replace(/\r?\n/g, '<br>\n');
}

/** Plain text on one line, or null if there is none. */
export function oneLine(text: string): string | null {
  return singleSpaced(withoutControls(text.trim().slice(0, MAX_LINE_LENGTH))) || null;
}

/** As `oneLine`, for HTML. */
export function htmlLine(html: string): string | null {
  checkTagCount(html);
  return oneLine(htmlToText(html));
}

/** As `oneLine`, for fields that some publishers fill with HTML and others with plain text. */
export function textOrHtmlLine(text: string): string | null {
  return looksLikeHtml(text) ? htmlLine(text) : oneLine(decodeHTMLStrict(text));
}

export function absoluteUrl(written: string | null | undefined, base: string): string | null {
  const address = withoutControls(written ?? '').trim();
  if (address === '' || address.length > MAX_URL_LENGTH) return null;
  // A link that was escaped once too often still has its `&amp;`.
  const url = linkAddressWithLogin(address.replaceAll('&amp;', '&').replace(/^www\./, 'http://www.'), base);
  return url !== null && url.length <= MAX_URL_LENGTH ? url : null;
}

/** As `absoluteUrl`, for http and https only. */
export function webUrl(written: string | null | undefined, base: string): string | null {
  const url = absoluteUrl(written, base);
  return url?.startsWith('http') ? url : null;
}

/** Distinct tags as plain text, in the order given. */
export function tagsFrom(written: string[]): string[] {
  const tags = new Set<string>();
  for (const text of written) {
    const tag = shortened(oneLine(decodeHTMLStrict(text.slice(0, MAX_LINE_LENGTH))), MAX_TAG_LENGTH);
    if (tag !== null && tags.add(tag).size === MAX_TAGS) break;
  }
  return [...tags];
}

export function descriptionFrom(line: string | null): string | null {
  return shortened(line, MAX_DESCRIPTION_LENGTH);
}

/** A language tag such as `en-GB`, or null if the text is not shaped like one. */
export function languageFrom(written: string | null | undefined): string | null {
  const tag = written?.trim().replaceAll('_', '-') ?? '';
  return /^[a-z]{2,3}(?:-[a-z\d]{1,8}){0,4}$/i.test(tag) ? tag : null;
}

/** Cuts a text between characters. */
export function shortened(text: string | null, length: number): string | null {
  return (
    text &&
    text
      .slice(0, length)
      .replace(/\p{Surrogate}$/u, '')
      .trimEnd()
  );
}

/** Several authors as one line. */
export function byline(names: (string | null)[]): string | null {
  return oneLine([...new Set(names.filter(Boolean))].join(', '));
}

export function positiveInteger(written: string | null | undefined): number | null {
  const value = Math.round(Number(written));
  return value > 0 && Number.isSafeInteger(value) ? value : null;
}

/** Reads `3723`, `62:03`, `1:02:03` or `1h 2m 3s`. */
export function seconds(written: string | null | undefined): number | null {
  const text = written?.trim() ?? '';
  const parts =
    /^(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d+)?)$/.exec(text) ??
    /^(?:PT)?(?:(\d+) ?h[a-z]* ?)?(?:(\d+) ?m[a-z]* ?)?(?:(\d+) ?s[a-z]*)?$/i.exec(text);
  const [, hours = 0, minutes = 0, rest = 0] = parts ?? [];
  return positiveInteger(String(Number(hours) * 3600 + Number(minutes) * 60 + Number(rest)));
}

export type WrittenEnclosure = Record<keyof Enclosure, string | null | undefined> & { base: string };

/** Normalises enclosures. A file that is listed twice gets the details of both listings. */
export function enclosuresFrom(written: WrittenEnclosure[]): Enclosure[] {
  const byUrl = new Map<string, Enclosure>();
  for (const enclosure of written) {
    const url = absoluteUrl(enclosure.url, enclosure.base);
    if (url === null) continue;
    const earlier = byUrl.get(url);
    byUrl.set(url, {
      url,
      type:
        earlier?.type ?? /^[\w.+-]{1,64}\/[\w.+-]{1,128}/.exec(enclosure.type?.trim().toLowerCase() ?? '')?.[0] ?? null,
      length: earlier?.length ?? positiveInteger(enclosure.length),
      duration: earlier?.duration ?? seconds(enclosure.duration),
    });
    if (byUrl.size === MAX_ENCLOSURES) break;
  }
  return [...byUrl.values()];
}
