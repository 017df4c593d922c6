// The identities of all of a feed's entries. They are plain data, so that the feed's snapshot can hold them.
import { countWhile, includes, type Ranges } from '../../../platform/primitives/ranges.js';
import {
  type HashField,
  hashOffset,
  IDENTITY_BYTES,
  type IdentityRows,
  type KnownEntry,
  KnownIdentities,
  type Lookup,
} from './identity.js';

const BLOCK_SEQUENCES = 4096;
/** With more hashes than this, a scan of a block is quicker than asking its index for each. */
const MAX_INDEXED_HASHES = 256;

/** `rows` has room to grow. */
interface Block extends IdentityRows {
  number: number;
}

/** Blocks in ascending order, none of them empty. Use it only through this file's functions, which change it in place. */
export type IdentityStore = Block[];

/** For each field, the first four bytes of a block's hashes, sorted. Built when a lookup first needs it. */
const indexes = new WeakMap<IdentityRows, Partial<Record<HashField, Int32Array>>>();

/** Adds or replaces an entry's identity, which is in base64 as in events. */
export function rememberIdentity(store: IdentityStore, seq: number, identity: string): void {
  const number = Math.floor(seq / BLOCK_SEQUENCES);
  const place = countWhile(store.length, (index) => (store[index] as Block).number < number);
  if (store[place]?.number !== number) store.splice(place, 0, { number, seqs: [], rows: new Uint8Array() });
  const block = store[place] as Block;
  const row = rowsBefore(block, seq);
  if (block.seqs[row] !== seq) insertRow(block, row, seq);
  block.rows.set(Buffer.from(identity, 'base64'), row * IDENTITY_BYTES);
  indexes.delete(block);
}

function insertRow(block: Block, row: number, seq: number): void {
  const count = block.seqs.length;
  if (block.rows.length === count * IDENTITY_BYTES) {
    const grown = new Uint8Array(Math.min(BLOCK_SEQUENCES, Math.ceil(count * 1.25) + 16) * IDENTITY_BYTES);
    grown.set(block.rows);
    block.rows = grown;
  }
  block.rows.copyWithin((row + 1) * IDENTITY_BYTES, row * IDENTITY_BYTES, count * IDENTITY_BYTES);
  block.seqs.splice(row, 0, seq);
}

export function forgetIdentities(store: IdentityStore, entries: Ranges): void {
  for (const block of store.splice(0)) {
    const kept = block.seqs.filter((seq) => !includes(entries, seq));
    if (kept.length === block.seqs.length) store.push(block);
    else if (kept.length > 0)
      store.push({
        number: block.number,
        ...copyRows(
          [block],
          kept.map((seq) => [seq, seq]),
        ),
      });
  }
}

/** A copy of the identities that the store has of `entries`. */
export function copyRows(store: IdentityStore, entries: Ranges): IdentityRows {
  const seqs: number[][] = [];
  const rows: Uint8Array[] = [];
  for (const [from, to] of entries) {
    const blocksBefore = (seq: number): number =>
      countWhile(store.length, (index) => (store[index] as Block).number * BLOCK_SEQUENCES <= seq);
    for (const block of store.slice(Math.max(0, blocksBefore(from) - 1), blocksBefore(to))) {
      const [start, end] = [rowsBefore(block, from), rowsBefore(block, to + 1)];
      seqs.push(block.seqs.slice(start, end));
      rows.push(block.rows.subarray(start * IDENTITY_BYTES, end * IDENTITY_BYTES));
    }
  }
  return { seqs: seqs.flat(), rows: new Uint8Array(Buffer.concat(rows)) };
}

/** What `KnownIdentities.having` gives for the whole store. It reads only the blocks that may have one of the hashes. */
export function findIdentities(store: IdentityStore, { field, hashes }: Lookup): KnownEntry[] {
  // The last block changes with each new entry, so an index of it would be built for every lookup.
  const mayHave = (block: IdentityRows, starts: number[]): boolean =>
    block === store.at(-1) || starts.length > MAX_INDEXED_HASHES || hasAny(indexOf(block, field), starts);
  return new KnownIdentities(store, mayHave).having(field, hashes);
}

/** Roughly the bytes that the store takes in memory, with its indexes. */
export function sizeOfIdentities(store: IdentityStore): number {
  return store.reduce((bytes, { seqs, rows }) => bytes + rows.length + 28 * seqs.length, 0);
}

function rowsBefore({ seqs }: Block, seq: number): number {
  return countWhile(seqs.length, (index) => (seqs[index] as number) < seq);
}

function indexOf(block: IdentityRows, field: HashField): Int32Array {
  const built = indexes.get(block) ?? {};
  indexes.set(block, built);
  const { seqs, rows } = block;
  const view = new DataView(rows.buffer, rows.byteOffset, rows.length);
  const offset = hashOffset(field);
  return (built[field] ??= new Int32Array(seqs.map((_, row) => view.getInt32(row * IDENTITY_BYTES + offset))).sort());
}

function hasAny(sorted: Int32Array, values: number[]): boolean {
  return values.some((value) => sorted[countWhile(sorted.length, (at) => (sorted[at] as number) < value)] === value);
}
