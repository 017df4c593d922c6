/** Which addresses belong to a crawl or a map. */
export interface Scope {
  /** RE2 patterns. If there are any, an address must match one of them. */
  include: string[];
  exclude: string[];
  /** What the patterns are tried on. */
  filterOn: 'path' | 'url';
  subdomains: boolean;
  /** Only the pages at or below the first page's path. */
  belowStart: boolean;
  /** Addresses that differ only in their query are one page. */
  ignoreQuery: boolean;
}

/** Whether pages come from links and sitemaps, from links alone, or from sitemaps alone. */
export const SITEMAP_MODES = ['include', 'skip', 'only'] as const;
export type SitemapMode = (typeof SITEMAP_MODES)[number];

export interface Link {
  url: string;
  title: string | null;
}

export interface KeyedLink extends Link {
  /** From `pageKey`. */
  key: number;
}

/** Each page once, in the order of the links. */
export interface Selection {
  pages: KeyedLink[];
  /** In scope, but forbidden by robots.txt. */
  disallowed: KeyedLink[];
}
