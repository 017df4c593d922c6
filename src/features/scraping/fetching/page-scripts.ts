// These run in the page, in a world of their own where its scripts cannot redefine what they call.

/** Gives a PageState. */
export const STATE = `({
  url: location.href,
  elements: document.getElementsByTagName('*').length,
  characters: document.body?.innerText.length ?? 0,
})`;

export interface PageState {
  url: string;
  elements: number;
  characters: number;
}

export const PAGE_HEIGHT = `Math.max(document.documentElement?.scrollHeight ?? 0, document.body?.scrollHeight ?? 0)`;

/** Starts the images that would load only when they are scrolled to, and gives their number. */
export const LOAD_LAZY_IMAGES = `[...document.images]
  .filter((image) => image.loading === 'lazy' && !image.complete)
  .map((image) => (image.loading = 'eager')).length`;

/** Gives the document as it is shown, with open shadow trees in place, or null if it is longer than `limit`. */
export function htmlScript(limit: number): string {
  return `(() => {
    const inert = document.implementation.createHTMLDocument();
    const copy = (node) => {
      const twin = inert.importNode(node, false);
      const slotted = node.assignedNodes?.() ?? [];
      for (const child of slotted.length > 0 ? slotted : (node.shadowRoot ?? node).childNodes) {
        if (child.localName !== 'noscript') twin.appendChild(copy(child));
      }
      return twin;
    };
    const html = '<!doctype html>' + (document.documentElement ? copy(document.documentElement).outerHTML : '');
    return html.length > ${limit} ? null : html;
  })()`;
}
