import { ID_PREFIX } from './sanitise.js';

/** The address if it is http or https. A feed may name any other, such as `javascript:`. */
export function webAddress(url: string | null | undefined): string | undefined {
  return url && /^https?:\/\//i.test(url) ? url : undefined;
}

export function hostOf(url: string | null): string {
  return url && URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, '') : '';
}

export const NEW_TAB = { target: '_blank', rel: 'noopener noreferrer' };

export function prepareLinks(root: ParentNode): void {
  for (const link of root.querySelectorAll('a[href]')) {
    const href = link.getAttribute('href') ?? '';
    if (href.startsWith('#')) continue;
    // A relative address would lead into this server.
    if (URL.canParse(href)) Object.assign(link, NEW_TAB);
    else link.removeAttribute('href');
  }
}

/** Goes to a footnote, or back from one, without changing the page's address, whose fragment names the view. */
export function followInnerLink(event: MouseEvent, root: Element): void {
  const href = (event.target as Element).closest('a')?.getAttribute('href');
  if (!href?.startsWith('#')) return;
  event.preventDefault();
  const target = root.querySelector<HTMLElement>(`#${CSS.escape(ID_PREFIX + href.slice(1))}`);
  if (!target) return;
  if (!target.matches('a[href]')) target.tabIndex = -1;
  target.scrollIntoView({ block: 'center' });
  target.focus({ preventScroll: true });
}
