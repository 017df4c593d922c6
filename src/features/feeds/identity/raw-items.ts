import { decodeBuffer } from 'encoding-sniffer';
import { hashOf, type KnownEntry, type KnownIdentities } from './identity.js';

/** An item as the publisher wrote it. */
export interface RawItem {
  text: string;
  hash: string;
  /** The entry that was stored from this very text. */
  entry: KnownEntry | undefined;
}

/**
 * A document's distinct items, in order. If its server labels it Latin-1, earlier versions of Feedlog decoded its UTF-8
 * as that, so an item's entry may be stored under the hash of the garbled text.
 */
export function recogniseItems(texts: string[], known: KnownIdentities, mayBeGarbled: boolean): RawItem[] {
  const items = [...new Map(texts.map((text) => [hashOf(text), text]))].map(([hash, text]) => ({
    text,
    hashes: mayBeGarbled ? [hash, hashOf(garbled(text))] : [hash],
  }));
  const found = known.having(
    'raw',
    items.flatMap(({ hashes }) => hashes),
  );
  const entries = new Map(found.map((entry) => [entry.raw, entry]));
  return items.map(({ text, hashes: [hash = '', former = hash] }) => ({
    text,
    hash,
    entry: entries.get(hash) ?? entries.get(former),
  }));
}

function garbled(text: string): string {
  return decodeBuffer(Buffer.from(text), { userEncoding: 'windows-1252' });
}
