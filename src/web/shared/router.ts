import { signal } from '@preact/signals';
import { type Query, withQuery } from './api/client.js';

/** What follows `#` in the address. `#/source/7?q=a` has the segments `source` and `7`. */
export interface Route {
  segments: string[];
  query: Partial<Record<string, string>>;
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function currentRoute(): Route {
  const [path = '', ...search] = location.hash.slice(1).split('?');
  return {
    segments: path.split('/').filter(Boolean).map(decoded),
    query: Object.fromEntries(new URLSearchParams(search.join('?'))),
  };
}

export const route = signal(currentRoute());

addEventListener('hashchange', () => {
  const next = currentRoute();
  if (JSON.stringify(next) !== JSON.stringify(route.value)) route.value = next;
});

export function hrefOf(segments: (string | number)[], query?: Query): string {
  return withQuery(`#/${segments.map(encodeURIComponent).join('/')}`, query);
}

/** Changes `route` at once. With `replace`, Back skips the view that is left. */
export function navigate(href: string, { replace = false } = {}): void {
  if (replace) history.replaceState(history.state, '', href);
  else if (href !== location.hash) history.pushState(null, '', href);
  route.value = currentRoute();
}
