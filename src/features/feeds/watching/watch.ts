export const WATCH_KINDS = ['page', 'links'] as const;

/** Makes a feed of a web page: of its changes, or of its links. It is one user's choice, so such a feed is private. */
export interface Watch {
  kind: (typeof WATCH_KINDS)[number];
  /** Null for the page's main content. */
  selector: string | null;
}

/** What no two sources of one user may share. One page can be watched in several ways. */
export function sourceKey({ url, watch }: { url: string; watch?: Watch }): string {
  return watch ? `${url} ${watch.kind} ${watch.selector ?? ''}` : url;
}
