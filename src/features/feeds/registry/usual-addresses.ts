/** Where the common blog engines and site generators put a feed. */
const USUAL_PATHS = ['feed', 'rss', 'feed.xml', 'rss.xml', 'atom.xml', 'index.xml', 'feed.json'];

/** Where to look for the feed of a page that names none: below the page, and then at the root of its site. */
export function usualAddresses(pageUrl: string): string[] {
  const { origin, pathname } = new URL(pageUrl);
  const folder = pathname.replace(/\/(?:[^/]*\.(?:html?|php|aspx?))?$/i, '');
  return [...new Set([folder, ''])].flatMap((parent) => USUAL_PATHS.map((path) => `${origin}${parent}/${path}`));
}
