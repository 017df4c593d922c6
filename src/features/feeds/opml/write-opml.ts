import { escapeAttribute, withoutControls } from '../../../platform/html/characters.js';
import type { Watch } from '../watching/watch.js';
import { NAMESPACE } from './namespace.js';

const NEEDS_ESCAPING = /[\0-\x1f"&<>\ud800-\uffff]/;

export interface OpmlExport {
  feeds: {
    url: string;
    name: string | null;
    category: string | null;
    siteUrl: string | null;
    /** The name is the feed's own title, and not the user's choice. */
    followsTitle?: boolean;
    /** Set if the source asks for full text. */
    stages?: string[] | null;
    watch?: Watch;
  }[];
  categories: string[];
}

/** Writes OPML 2.0, with a folder for each category, the empty ones too. */
export function writeOpml({ feeds, categories }: OpmlExport): string {
  const folders = new Map<string, string[]>(categories.map((name) => [name, []]));
  const uncategorised: string[] = [];
  for (const { url, name, category, siteUrl, followsTitle, stages, watch } of feeds) {
    const own = attributes({
      'feedlog:feedTitle': followsTitle ? name : null,
      'feedlog:fullText': stages ? 'true' : null,
      'feedlog:stages': stages?.length ? stages.join(',') : null,
      'feedlog:kind': watch?.kind ?? null,
      'feedlog:selector': watch?.selector ?? null,
    });
    const row = `<outline${attributes({ type: 'rss', text: name ?? '', title: name, xmlUrl: url, htmlUrl: siteUrl })}${own}/>`;
    if (category === null) uncategorised.push(row);
    else if (!folders.get(category)?.push(row)) folders.set(category, [row]);
  }
  const body = [...folders].flatMap(([name, rows]) => [
    `<outline${attributes({ text: name, title: name })}>`,
    ...rows.map((row) => `  ${row}`),
    '</outline>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<opml version="2.0" xmlns:feedlog="${NAMESPACE}">`,
    '  <head><title>Feedlog subscriptions</title></head>',
    '  <body>',
    ...[...body, ...uncategorised].map((line) => `    ${line}`),
    '  </body>',
    '</opml>',
    '',
  ].join('\n');
}

function attributes(values: Record<string, string | null>): string {
  let written = '';
  for (const name in values) {
    const value = values[name] ?? null;
    if (value !== null) written += ` ${name}="${NEEDS_ESCAPING.test(value) ? escapeValue(value) : value}"`;
  }
  return written;
}

/** XML parsers turn a raw tab or line break in an attribute into a space. */
function escapeValue(value: string): string {
  return escapeAttribute(withoutControls(value)).replace(/[\t\n\r]/g, (space) => `&#${space.charCodeAt(0)};`);
}
