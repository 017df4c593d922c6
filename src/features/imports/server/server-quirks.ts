import type { Item } from '../archive/reader-json.js';

/** Miniflux's media proxy: a signature, then the publisher's address, both in base64url. */
const PROXIED = /https?:\/\/[^\s"'<>]{1,500}?\/proxy\/[\w-]{43}=\/([\w-]+)=*/g;
/** FreshRSS's API writes these signs as their full-width forms. */
const FULL_WIDTH = /[＆＜＞]/g;

/** Takes back what a server changes in an item for its apps. */
export function withoutServerQuirks(item: Item, server: string): Item {
  const line = (text: string | null): string | null =>
    text && server.endsWith('/greader.php') ? text.replace(FULL_WIDTH, (sign) => sign.normalize('NFKC')) : text;
  const body = (part: Item['content']): Item['content'] => ({ content: unproxied(part?.content ?? '') });
  return {
    ...item,
    title: line(item.title),
    author: line(item.author),
    content: body(item.content),
    summary: body(item.summary),
    enclosure: item.enclosure.map((file) => ({ ...file, href: unproxied(file.href) })),
  };
}

/** The proxy's addresses stop working when the user shuts the old server down. */
function unproxied(text: string): string {
  if (!text.includes('/proxy/')) return text;
  return text.replace(PROXIED, (proxied, encoded: string) => {
    return URL.parse(Buffer.from(encoded, 'base64url').toString())?.href ?? proxied;
  });
}
