import { crc32 } from 'node:zlib';
import type { Item } from '../parsing/feed-document.js';
import { ABSENT, HASH_BYTES, hashOf, type ItemIdentity, MAX_DETAILS_CHECKSUM } from './identity.js';

// Stored identities depend on every pattern here. They read the publisher's HTML, so that the sanitiser may change.
const MARKUP = /<(?:!--[^]*?(?:-->|$)|script\b[^]*?(?:<\/script>|$)|[a-z/][^<>]*>)/gi;
const ADDRESS = /(?:src|href)=["']?[^"'\s>]+/g;
const NUMBER = /\d[\d.,:]*/g;
const COUNTED =
  'comment|repl(?:y|ie)|response|view|hit|visit(?:or)?|read(?:er)?|point|(?:up)?vote|like|share|download|play|star|reaction|seeder|leecher';
const VOLATILE = new RegExp(
  [
    String.raw`\d(?<![\d.,]\d)[\d.,]{0,12}[km]?\s{1,4}(?:(?:${COUNTED})s?|(?:second|minute|min|hour|day|week|month|year)s? ago)\b`,
    String.raw`\d(?<=\b(?:(?:${COUNTED})s|(?:view|comment|hit) count|counter|viewed|score)\s{0,3}[:(]\s{0,4}\d)[\d.,]*[km]?`,
    String.raw`\d(?<=\b(?:viewed|read|downloaded|played) \d)[\d.,]{0,12} times?`,
    String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]*`,
  ].join('|'),
  'gi',
);
const TIMESTAMP = /(?:[A-Z][a-z]{2},? )?(?:\d\d? [A-Z][a-z]{2}|[A-Z][a-z]{2} \d\d?,?) \d{4},? \d\d:\d\d:\d\d/g;
const TRACKING = /^(?:utm_\w+|fbclid|gclid|mc_[ce]id|phpsessid|jsessionid|sessionid)=/i;
const EXPIRING =
  /^(?:_|cb|ts|rand|random|nocache|timestamp|expires|signature|sig|token|policy|key-pair-id|x-amz-[\w-]+)=/i;

/**
 * The keys that an item is known by, and its fingerprints: `wording` covers its words, `addresses` what it links to,
 * and `text` its body with the numbers in it. None covers counters, time stamps or tracking parameters.
 */
export function identify(item: Item, rawHash: string): ItemIdentity {
  const title = withoutVolatileParts(item.title ?? '');
  const bodyText = withoutVolatileParts(item.html.replace(MARKUP, ' ')).trim();
  const words = hashOf(bodyText.replace(NUMBER, ''));
  const numbers = (bodyText.match(/\d+/g) ?? []).join(' ');
  const stable = (address: string): string => withoutParameters(address, TRACKING, EXPIRING);
  const link = stable(item.url ?? '');
  const inBody = (item.html.match(ADDRESS) ?? []).map(stable);
  const files = item.enclosures.map(({ url }) => stable(url));
  const addresses = [...inBody, ...files].join(' ');
  const identity = {
    raw: rawHash,
    guid: hashOf(item.guid?.replace(/^https?:\/\//i, '//') ?? null),
    link: linkHash(item.url),
    title: hashOf(title || item.title),
    text: bodyText === '' && addresses === '' ? ABSENT : hashOf(`${words} ${numbers} ${addresses}`),
    wording: hashOf(`${words}\n${title.replace(NUMBER, '')}\n${item.author ?? ''}`),
    addresses: hashOf(`${link} ${addresses}`),
    date: item.date,
    isDateCorrected: false,
    details: detailsChecksum(item),
    detailChanges: 0,
  };
  if (files.length === 0) return identity;
  const halves = [[link, ...inBody, ...files.map(hostAndFileName)].join(' '), numbers];
  return {
    ...identity,
    addresses: halves.map((text) => hashOf(text).slice(0, HASH_BYTES)).join(''),
    withEnclosures: { whole: files.some((url) => url.includes('?')) ? null : identity.addresses },
  };
}

/** Publishers sign an address in its query or in its folders, under any name. */
function hostAndFileName(url: string): string {
  return url.replace(/[?#].*/s, '').replace(/^(\w+:\/\/[^/]*).*\//s, '$1/');
}

/** It leaves out the guid and the image's query, which some feeds change at every poll. */
function detailsChecksum({ tags, commentsUrl, imageUrl }: Item): number {
  const comments = commentsUrl && withoutParameters(commentsUrl, TRACKING, EXPIRING);
  return (
    1 +
    (crc32(JSON.stringify([tags.toSorted(), comments, imageUrl && hostAndFileName(imageUrl)])) % MAX_DETAILS_CHECKSUM)
  );
}

/** The same for all the usual spellings of one page's address. */
export function linkHash(url: string | null): string {
  return hashOf(url && withoutParameters(url, TRACKING).replace(/^https?:\/\/(?:www\.)?|\/$/g, ''));
}

function withoutVolatileParts(text: string): string {
  return (/:\d\d:\d\d/.test(text) ? text.replace(TIMESTAMP, '') : text).replace(VOLATILE, '');
}

function withoutParameters(address: string, ...parameters: RegExp[]): string {
  const queryAt = address.indexOf('?');
  if (queryAt < 0) return address;
  const [query = '', ...fragment] = address
    .slice(queryAt + 1)
    .replaceAll('&amp;', '&')
    .split('#');
  const kept = query.split('&').filter((parameter) => !parameters.some((pattern) => pattern.test(parameter)));
  return [address.slice(0, queryAt) + (kept.length > 0 ? `?${kept.join('&')}` : ''), ...fragment].join('#');
}
