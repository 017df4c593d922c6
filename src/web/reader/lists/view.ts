import type { Query } from '../../shared/api/client.js';
import { hrefOf, type Route } from '../../shared/router.js';
import { categories, sourcesById } from '../state/catalog.js';

const FIXED = {
  unread: { title: 'Unread', filters: { is_read: false } },
  all: { title: 'All entries', filters: {} },
  starred: { title: 'Starred', filters: { is_starred: true } },
  bookmarks: { title: 'Read later', filters: { is_bookmarked: true } },
  read: { title: 'Already read', filters: { is_read: true } },
};

const SCOPES = ['source', 'category', 'label'] as const;

/** Which entries a list holds, as its address says. */
export interface ListView {
  kind: keyof typeof FIXED | (typeof SCOPES)[number];
  /** Of the source or the category, or the label's name. */
  id?: string;
  show?: string;
  q?: string;
  /** A day, as YYYY-MM-DD. The list is then shown as it was at the end of that day. */
  on?: string;
}

/** The filters of `GET /userfeeds`. */
export interface Filters extends Query {
  is_read?: boolean;
  is_starred?: boolean;
  is_bookmarked?: boolean;
  source?: string;
  category?: string;
  label?: string;
  q?: string;
}

export function viewOf({ segments: [kind = 'unread', id], query: { show, q, on } }: Route): ListView | undefined {
  const isList = id === undefined ? Object.hasOwn(FIXED, kind) : SCOPES.some((scope) => scope === kind);
  return isList ? { kind: kind as ListView['kind'], id, show, q, on } : undefined;
}

export function hrefOfView({ kind, id, show, q, on }: ListView, entry?: string): string {
  return hrefOf(kind === 'unread' ? [] : [kind, ...(id === undefined ? [] : [id])], { show, q, on, entry });
}

function fixedOf({ kind, id }: ListView): { title: string; filters: Filters } | undefined {
  return id === undefined ? FIXED[kind as keyof typeof FIXED] : undefined;
}

/** A source and a category begin with their unread entries. A label and a search begin with all. */
export function filtersOf(view: ListView): Filters {
  const { kind, id, q, show = q || kind === 'label' ? 'all' : 'unread' } = view;
  return { ...(fixedOf(view)?.filters ?? { [kind]: id, is_read: show === 'all' ? undefined : false }), q };
}

export function titleOfView(view: ListView): string {
  const { kind, id = '' } = view;
  if (kind === 'source') return sourcesById.value.get(id)?.name ?? 'Source';
  if (kind === 'category') return categories.value.find((category) => String(category.id) === id)?.name ?? 'Category';
  return fixedOf(view)?.title ?? id;
}

/** The end of a day in the device's time zone. What is no day is passed on, for the server to refuse. */
export function endOf(day: string): string {
  return new Date(`${day}T23:59:59.999`).toJSON() ?? day;
}
