import { applyDelta, createDelta } from 'fossil-delta';
import type { Content } from './content.js';

/**
 * Content whose words are there once: its Markdown is a delta from its HTML, and its text one from its Markdown. Both are
 * in Fossil's delta format, with one character for each byte. Rendering the HTML again would be slower, and would change
 * stored results whenever the renderers change.
 */
export interface PackedContent extends Omit<Content, 'text' | 'markdown'> {
  deltas: { markdown: string; text: string };
}

export type StoredContent = Content | PackedContent;

/** This module, for a worker thread. */
export const STORED_CONTENT = new URL(import.meta.url);

/** Gives the smaller form. It can take seconds, so it is for a worker thread. */
export function packContent(content: Content): StoredContent {
  const { text, markdown, ...rest } = content;
  // UTF-8 has no bytes for half of a surrogate pair.
  if (!text.isWellFormed() || !markdown.isWellFormed()) return content;
  const deltas = { markdown: deltaBetween(rest.html, markdown), text: deltaBetween(markdown, text) };
  return jsonBytes({ deltas }) < jsonBytes({ markdown, text }) ? { ...rest, deltas } : content;
}

export function unpackContent({ deltas, html, renderedBy, ...metadata }: PackedContent): Content {
  const markdown = patched(html, deltas.markdown);
  return { ...metadata, text: patched(markdown, deltas.text), markdown, html, renderedBy };
}

function deltaBetween(source: string, target: string): string {
  return Buffer.from(createDelta<Uint8Array>(Buffer.from(source), Buffer.from(target))).toString('latin1');
}

function patched(source: string, delta: string): string {
  return Buffer.from(applyDelta<Uint8Array>(Buffer.from(source), Buffer.from(delta, 'latin1'))).toString();
}

function jsonBytes(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}
