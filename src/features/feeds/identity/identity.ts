import { hash } from 'node:crypto';

/** What we remember of an item, to know it again and to see how it has changed. Hashes are in hex. */
export interface Identity extends Record<HashField, string> {
  date: number | null;
  isDateCorrected: boolean;
  /** A checksum of the entry's details, from 1 to `MAX_DETAILS_CHECKSUM`. It is 0 if it was stored without details. */
  details: number;
  /** How often the details have changed since the entry's last version. */
  detailChanges: number;
}

export const MAX_DETAILS_CHECKSUM = 2047;

/**
 * A row holds these as the first 8 bytes of a SHA-256 each, the date in 6 bytes, and the other fields in 16 bits:
 * from the highest, 4 of `details`, `detailChanges` in 2, 2 that only older rows set, 7 of `details`, and `isDateCorrected`.
 * `raw` is the hash of the item as the publisher wrote it; `identify` makes the others.
 * Rows are stored in events: those that exist must keep their meaning.
 */
const HASH_FIELDS = ['raw', 'guid', 'link', 'title', 'text', 'wording', 'addresses'] as const;
export type HashField = (typeof HASH_FIELDS)[number];

export const HASH_BYTES = 8;
const DATE_AT = HASH_FIELDS.length * HASH_BYTES;
const DATE_BYTES = 6;
const BITS_AT = DATE_AT + DATE_BYTES;
export const IDENTITY_BYTES = BITS_AT + 2;

/** The hash of a field that an item lacks. */
export const ABSENT = '00'.repeat(HASH_BYTES);

export function hashOf(text: string | null): string {
  return text ? hash('sha256', text).slice(0, HASH_BYTES * 2) : ABSENT;
}

export function encodeIdentity(identity: Identity): string {
  const row = Buffer.allocUnsafe(IDENTITY_BYTES);
  row.write(HASH_FIELDS.map((field) => identity[field]).join(''), 'hex');
  row.writeIntBE(identity.date ?? 0, DATE_AT, DATE_BYTES);
  const { details, detailChanges, isDateCorrected } = identity;
  row[BITS_AT] = ((details >> 7) << 4) | (detailChanges << 2);
  row[BITS_AT + 1] = ((details & 127) << 1) | Number(isDateCorrected);
  return row.toString('base64');
}

/** The identity of an item in a document, with what only a comparison needs. */
export interface ItemIdentity extends Identity {
  /**
   * Set if the item has enclosures. Its `addresses` then has two halves, for its links and for its numbers, and neither
   * covers the parts of an enclosure's address that may be signed. Entries that were stored without details have
   * `whole` there. It is null if an enclosure has a query, which may differ at every poll.
   */
  withEnclosures?: { whole: string | null };
}

export interface KnownEntry extends Identity {
  seq: number;
}

/** How many more rows with one hash are returned than were asked for. A few show that the hash is not unique. */
const EXTRA_ROWS = 8;

/** Some entries' identities: row `i` of `rows` is that of `seqs[i]`, and `seqs` is ascending. */
export interface IdentityRows {
  seqs: number[];
  rows: Uint8Array;
}

export interface Lookup {
  field: HashField;
  hashes: string[];
}

/** Where in a row a field's hash is. */
export function hashOffset(field: HashField): number {
  return HASH_FIELDS.indexOf(field) * HASH_BYTES;
}

/** Finds stored identities by scanning their bytes. */
export class KnownIdentities {
  /** What `having` has been asked. */
  readonly lookups: Lookup[] = [];

  /** `blocks` are in ascending order. `mayHave` can rule one out, given the first four bytes of each wanted hash. */
  constructor(
    private readonly blocks: readonly IdentityRows[],
    private readonly mayHave: (block: IdentityRows, starts: number[]) => boolean = () => true,
  ) {}

  /** The entries that have one of these hashes in a field, newest first. */
  having(field: HashField, hashes: string[]): KnownEntry[] {
    this.lookups.push({ field, hashes });
    // Looking up by the first four bytes, as a number, avoids making a string for each row.
    const wanted = new Map<number, number>();
    const firstBytes = new Uint8Array(256);
    for (const hex of this.blocks.some(({ seqs }) => seqs.length > 0) ? hashes : []) {
      if (hex === ABSENT) continue;
      const start = parseInt(hex.slice(0, 8), 16) | 0;
      wanted.set(start, (wanted.get(start) ?? EXTRA_ROWS) + 1);
      firstBytes[start >>> 24] = 1;
    }

    const offset = hashOffset(field);
    const exact = new Set(hashes);
    const found: KnownEntry[] = [];
    for (const block of this.blocks.toReversed()) {
      if (wanted.size === 0) break;
      if (!this.mayHave(block, [...wanted.keys()])) continue;
      const rows = Buffer.from(block.rows.buffer, block.rows.byteOffset, block.rows.length);
      const view = new DataView(rows.buffer, rows.byteOffset, rows.length);
      for (let row = block.seqs.length - 1; row >= 0; row--) {
        const start = view.getInt32(row * IDENTITY_BYTES + offset);
        const left = firstBytes[start >>> 24] && wanted.get(start);
        if (!left) continue;
        const entry = entryAt(rows, row * IDENTITY_BYTES, block.seqs[row] as number);
        if (!exact.has(entry[field])) continue;
        if (left > 1) wanted.set(start, left - 1);
        else wanted.delete(start);
        found.push(entry);
      }
    }
    return found;
  }
}

export function entriesIn({ seqs, rows }: IdentityRows): KnownEntry[] {
  const bytes = Buffer.from(rows.buffer, rows.byteOffset, rows.length);
  return seqs.map((seq, row) => entryAt(bytes, row * IDENTITY_BYTES, seq));
}

function entryAt(rows: Buffer, at: number, seq: number): KnownEntry {
  const hex = rows.toString('hex', at, at + DATE_AT);
  const field = (index: number): string => hex.slice(index * HASH_BYTES * 2, (index + 1) * HASH_BYTES * 2);
  const [high, low] = [rows.readUInt8(at + BITS_AT), rows.readUInt8(at + BITS_AT + 1)];
  return {
    seq,
    raw: field(0),
    guid: field(1),
    link: field(2),
    title: field(3),
    text: field(4),
    wording: field(5),
    addresses: field(6),
    date: rows.readIntBE(at + DATE_AT, DATE_BYTES) || null,
    isDateCorrected: (low & 1) === 1,
    details: ((high >> 4) << 7) | (low >> 1),
    detailChanges: (high >> 2) & 3,
  };
}
