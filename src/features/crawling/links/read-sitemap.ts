import { gunzipSync } from 'node:zlib';
import { Parser } from 'htmlparser2';
import { webAddress } from '../../../platform/html/addresses.js';
import { decodeText } from '../../../platform/html/decode.js';
import type { Link, Selection } from './scope.contract.js';
import { type LinkFilter, selectLinks, siteTest } from './select-links.js';

export interface SitemapFile {
  url: string;
  bytes: Uint8Array;
  /** The most that it may hold once it is decompressed. */
  maxBytes: number;
}

interface Sitemap {
  links: Link[];
  /** Those that an index lists. */
  sitemaps: string[];
  /** Why it could not be read, or not to its end. */
  problem?: string;
  /** False for a file of another kind, such as a web page. */
  exists: boolean;
}

/** Five times what the sitemap protocol allows in a file, which real sites exceed. */
const MAX_ADDRESSES = 250_000;
const MAX_DEPTH = 32;
const MAX_TITLE_LENGTH = 300;
const ROOTS = new Set(['urlset', 'sitemapindex', 'rss', 'feed']);
/** Where the address and the title of an item are, by the names of their elements without prefixes. */
const ADDRESS = /^(?:urlset\/url\/loc|sitemapindex\/sitemap\/loc|rss\/channel\/item\/link)$/;
const TITLE = /^(?:urlset\/url\/news|rss\/channel\/item|feed\/entry)\/title$/;
const ITEM = /^(?:urlset\/url|sitemapindex\/sitemap|rss\/channel\/item|feed\/entry)$/;
const NO_SITEMAP = 'It is not a sitemap.';

/** For a worker thread. */
export function selectFromSitemap({
  file,
  filter,
}: {
  file: SitemapFile;
  filter: LinkFilter;
}): Selection & Omit<Sitemap, 'links'> {
  const { links, ...rest } = readSitemap(file);
  const isOnSite = siteTest(filter);
  if (links.length > 0 && !links.some(({ url }) => URL.canParse(url) && isOnSite(new URL(url)))) {
    rest.problem ??= `None of its addresses is on ${new URL(filter.landed).host}.`;
  }
  return { ...selectLinks({ links, filter }), ...rest };
}

/** Reads each form that the sitemap protocol names: XML, an index, a list in plain text, RSS and Atom, gzipped or not. */
export function readSitemap({ url, bytes, maxBytes }: SitemapFile): Sitemap {
  try {
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    bytes = isGzip ? gunzipSync(bytes, { maxOutputLength: maxBytes }) : bytes;
  } catch (error) {
    const isTooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    const problem = isTooLarge ? `It is over ${maxBytes / 2 ** 20} MiB.` : 'Its gzip compression is corrupt.';
    return { links: [], sitemaps: [], problem, exists: true };
  }
  const text = decodeText(bytes, undefined).trimStart();
  const { links, isIndex, problem } = text.startsWith('<') ? readXml(text, url) : readList(text);
  const kept = links.slice(0, MAX_ADDRESSES);
  return {
    links: isIndex ? [] : kept,
    sitemaps: isIndex ? kept.map((link) => link.url) : [],
    problem: kept.length < links.length ? `Only its first ${MAX_ADDRESSES} addresses were read.` : problem,
    exists: problem !== NO_SITEMAP,
  };
}

type Listed = { links: Link[]; isIndex?: boolean; problem?: string };

function readList(text: string): Listed {
  const links: Link[] = [];
  for (const [, url = ''] of text.matchAll(/^[ \t]*(https?:\/\/\S+)/gm)) {
    if (links.push({ url, title: null }) > MAX_ADDRESSES) break;
  }
  return { links, problem: links.length === 0 && text !== '' ? NO_SITEMAP : undefined };
}

function readXml(xml: string, base: string): Listed {
  const listed: Listed = { links: [] };
  const paths: string[] = [];
  let item = { address: '', title: '', hasTitle: false };
  const stop = (problem?: string): void => {
    listed.problem = problem;
    parser.pause();
  };
  const parser = new Parser(
    {
      onopentag(qualified, { href, rel = 'alternate' }) {
        const name = qualified.slice(qualified.indexOf(':') + 1);
        if (paths.length === 0 && !ROOTS.has(name)) stop(listed.links.length > 0 ? undefined : NO_SITEMAP);
        if (paths.length === MAX_DEPTH) stop(`Its elements nest more than ${MAX_DEPTH} deep.`);
        const path = paths.length === 0 ? name : `${paths.at(-1)}/${name}`;
        paths.push(path);
        listed.isIndex ??= name === 'sitemapindex';
        if (path === 'feed/entry/link' && rel === 'alternate') item.address ||= href ?? '';
      },
      ontext(text) {
        const path = paths.at(-1) ?? '';
        if (ADDRESS.test(path)) item.address += text;
        else if (TITLE.test(path) && !item.hasTitle) item.title += text;
      },
      onclosetag(_, isImplied) {
        const path = paths.pop() ?? '';
        // Prefixes are dropped, so `itunes:title` looks like a second title.
        item.hasTitle ||= TITLE.test(path) && item.title !== '';
        if (!ITEM.test(path)) return;
        // An item that the file does not close may hold half an address.
        if (isImplied && item.address) listed.problem = 'It is cut off or malformed.';
        const url = isImplied ? null : webAddress(item.address.trim(), base);
        if (url) listed.links.push({ url, title: item.title.trim().slice(0, MAX_TITLE_LENGTH) || null });
        if (listed.links.length > MAX_ADDRESSES) stop();
        item = { address: '', title: '', hasTitle: false };
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return listed;
}
