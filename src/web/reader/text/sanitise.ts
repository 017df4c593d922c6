import DOMPurify from 'dompurify';

/** What DOMPurify puts before each id, so that none can pass for one of the page's own. */
export const ID_PREFIX = 'user-content-';

/**
 * Stored text is as old as the sanitiser that made it, so it is cleaned again here. The fragment belongs to an inert
 * document, and loads nothing until it is put into the page.
 */
export function sanitise(html: string): DocumentFragment {
  const fragment = DOMPurify.sanitize(html, {
    RETURN_DOM_FRAGMENT: true,
    USE_PROFILES: { html: true, mathMl: true },
    ADD_TAGS: ['semantics', 'annotation'],
    FORBID_TAGS: ['style', 'form', 'input', 'button', 'select', 'textarea', 'dialog', 'main', 'track', 'map'],
    FORBID_ATTR: ['style', 'class', 'name', 'background', 'autoplay', 'popover', 'tabindex', 'role'],
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    SANITIZE_NAMED_PROPS: true,
  });
  return fragment ?? new DocumentFragment();
}

const BLOCK_END = /<\/(?:p|div|h[1-6]|li|tr|pre|blockquote|figcaption|d[dt])>|<br\s*\/?>/gi;

/** The words of some HTML, with a line break after each block. */
export function plainText(html: string): string {
  return sanitise(
    html
      .replace(/\s+/g, ' ')
      .replace(BLOCK_END, '\n')
      .replace(/<\/t[dh]>/gi, ' '),
  ).textContent;
}
