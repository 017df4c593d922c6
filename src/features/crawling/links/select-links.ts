import { unescape } from 'node:querystring';
import { RE2JS } from 're2js';
import { allows, type RobotsRules } from '../../scraping/fetching/fetching.contract.js';
import { disallowedKey, pageAddress, pageKey, siteOf } from './page-address.js';
import type { Link, Scope, Selection } from './scope.contract.js';

export interface LinkFilter {
  scope: Scope;
  /** The first page's address as it was given, and where its redirects ended. */
  start: string;
  landed: string;
  /** Those of the origin of `landed`. The task of a page checks the robots.txt of any other. */
  robots?: RobotsRules;
}

const MAX_ADDRESS_LENGTH = 2048;
/** In RE2's instructions. Matching takes time in proportion to them. */
const MAX_PROGRAM_SIZE = 2000;
const NOT_A_PAGE = new RegExp(
  `\\.(?:${[
    'png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?',
    'mp[34]|m4[av]|ogg|wav|flac|webm|mov|avi|mkv',
    'zip|gz|tgz|bz2|xz|7z|rar|tar|iso|dmg|exe|msi|deb|rpm|apk',
    'css|woff2?|ttf|otf|docx?|xlsx?|pptx?|epub|xml|rss|atom',
  ].join('|')})$`,
  'i',
);

/** The pages in scope that these links lead to. Users' patterns can be slow, so it is for a worker thread. */
export function selectLinks({ links, filter }: { links: Link[]; filter: LinkFilter }): Selection {
  const { scope, robots } = filter;
  const { origin } = new URL(filter.landed);
  const isInScope = scopeTest(filter);
  const selection: Selection = { pages: [], disallowed: [] };
  const tried = new Set<string>();
  const taken = new Set<number>();
  for (const { url: link, title } of links) {
    if (tried.has(link)) continue;
    tried.add(link);
    const url = pageAddress(link);
    if (!url || url.href.length > MAX_ADDRESS_LENGTH || NOT_A_PAGE.test(url.pathname) || !isInScope(url)) continue;
    const isDisallowed = robots && url.origin === origin && !allows(robots, url);
    const key = isDisallowed ? disallowedKey(url.href) : pageKey(url.href, scope.ignoreQuery);
    if (taken.has(key)) continue;
    taken.add(key);
    selection[isDisallowed ? 'disallowed' : 'pages'].push({ url: url.href, title, key });
  }
  return selection;
}

export function siteTest({ scope, landed }: LinkFilter): (url: URL) => boolean {
  const site = siteOf(new URL(landed));
  return (url) => siteOf(url) === site || (scope.subdomains && url.host.endsWith(`.${site}`));
}

function scopeTest(filter: LinkFilter): (url: URL) => boolean {
  const { scope, start, landed } = filter;
  const isOnSite = siteTest(filter);
  const folder = scope.belowStart ? startFolder(new URL(start).pathname, new URL(landed).pathname) : '/';
  const [isIncluded, isExcluded] = [anyPattern(scope.include), anyPattern(scope.exclude)];
  return (url) => {
    if (!isOnSite(url)) return false;
    const text = scope.filterOn === 'url' ? url.href : url.pathname;
    return (
      `${url.pathname}/`.startsWith(folder) && (scope.include.length === 0 || isIncluded(text)) && !isExcluded(text)
    );
  };
}

/** A pattern may spell an address with its percent escapes or without them. */
function anyPattern(patterns: string[]): (text: string) => boolean {
  const compiled = patterns.map((pattern) => RE2JS.compile(pattern));
  const matches = (text: string): boolean => compiled.some((pattern) => pattern.test(text));
  return (text) => matches(text) || (text.includes('%') && matches(unescape(text)));
}

/** `/docs` and `/docs/index.html` both stand for `/docs/`. A redirect that leaves that folder takes the crawl along. */
function startFolder(asked: string, landed: string): string {
  const folderOf = (path: string): string => path.replace(/\/[^/]+\.[a-z]+$|\/?$/i, '/');
  return `${landed}/`.startsWith(folderOf(asked)) ? folderOf(asked) : folderOf(landed);
}

/** Why a pattern is refused, if one is. Compiling can be slow too. */
export function patternProblem(lists: Pick<Scope, 'include' | 'exclude'>): string | undefined {
  for (const [name, patterns] of Object.entries(lists)) {
    for (const [index, pattern] of patterns.entries()) {
      try {
        if (RE2JS.compile(pattern).programSize() > MAX_PROGRAM_SIZE) return `${name}.${index}: repeats too much`;
      } catch (error) {
        return `${name}.${index}: must be a regular expression in RE2's syntax (${(error as Error).message})`;
      }
    }
  }
  return undefined;
}
