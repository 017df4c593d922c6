import { escapeAttribute, withoutControls } from './characters.js';

export const ATOM_TYPE = 'application/atom+xml';

/** Writes an XML element that holds only text. */
export function element(name: string, attributes: Record<string, string>, text = ''): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(value)}"`);
  return `<${name}${written.join('')}>${escape(text)}</${name}>`;
}

function escape(text: string): string {
  return escapeAttribute(withoutControls(text));
}
