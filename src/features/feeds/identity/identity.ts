import { hash } from 'node:crypto';

/** What we remember of an item, to know it again and to see how it has changed. Hashes are in hex. */
export interface Identity extends Record<HashField, string> {
  date: number | null;
  /** Revisions in a row that changed no word. */
  minorRevisions: number;
  isDateCorrected: boolean;
}

/**
 * A row holds these as the first 8 bytes of a SHA-256 each, the date in 6 bytes, and the last two fields in one each.
 * `raw` is the hash of the item as the publisher wrote it; `identify` makes the others.
 * Rows are stored in events: neither this layout nor what is hashed may change.
 */
const HASH_FIELDS = ['raw', 'guid', 'link', 'title', 'text', 'wording', 'addresses'] as const;
export type HashField = (typeof HASH_FIELDS)[number];

const HASH_BYTES = 8;
const DATE_AT = HASH_FIELDS.length * HASH_BYTES;
const DATE_BYTES = 6;
const MINOR_REVISIONS_AT = DATE_AT + DATE_BYTES;
export const IDENTITY_BYTES = MINOR_REVISIONS_AT + 2;

/** The hash of a field that an item lacks. */
export const ABSENT = '00'.repeat(HASH_BYTES);

export function hashOf(text: string | null): string {
  return text ? hash('sha256', text).slice(0, HASH_BYTES * 2) : ABSENT;
}

export function encodeIdentity(identity: Identity): string {
  const row = Buffer.allocUnsafe(IDENTITY_BYTES);
  row.write(HASH_FIELDS.map((field) => identity[field]).join(''), 'hex');
  row.writeIntBE(identity.date ?? 0, DATE_AT, DATE_BYTES);
  row[MINOR_REVISIONS_AT] = identity.minorRevisions;
  row[MINOR_REVISIONS_AT + 1] = Number(identity.isDateCorrected);
  return row.toString('base64');
}

export interface KnownEntry extends Identity {
  seq: number;
}

/** How many more rows with one hash are returned than were asked for. A few show that the hash is not unique. */
const EXTRA_ROWS = 8;

/** A feed's stored identities. They are scanned as bytes, since building an index would cost more than a poll. */
export class KnownIdentities {
  private readonly rows: Buffer;

  constructor(bytes: Uint8Array) {
    if (bytes.length % IDENTITY_BYTES !== 0) throw new RangeError(`${bytes.length} bytes are not whole identity rows.`);
    this.rows = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** The entries that have one of these hashes in a field, newest first. */
  having(field: HashField, hashes: string[]): KnownEntry[] {
    const { rows } = this;
    if (rows.length === 0 || hashes.length === 0) return [];
    // Looking up by the first four bytes, as a number, spares making a string for each row.
    const wanted = new Map<number, number>();
    const firstBytes = new Uint8Array(256);
    for (const hex of hashes) {
      if (hex === ABSENT) continue;
      const start = parseInt(hex.slice(0, 8), 16) | 0;
      wanted.set(start, (wanted.get(start) ?? EXTRA_ROWS) + 1);
      firstBytes[start >>> 24] = 1;
    }

    const offset = HASH_FIELDS.indexOf(field) * HASH_BYTES;
    const view = new DataView(rows.buffer, rows.byteOffset, rows.length);
    const exact = new Set(hashes);
    const found: KnownEntry[] = [];
    for (let at = rows.length - IDENTITY_BYTES; at >= 0; at -= IDENTITY_BYTES) {
      const start = view.getInt32(at + offset);
      const left = firstBytes[start >>> 24] && wanted.get(start);
      if (!left) continue;
      const entry = this.entryAt(at);
      if (!exact.has(entry[field])) continue;
      wanted.set(start, left - 1);
      found.push(entry);
    }
    return found;
  }

  private entryAt(at: number): KnownEntry {
    const hex = this.rows.toString('hex', at, at + DATE_AT);
    const field = (index: number): string => hex.slice(index * HASH_BYTES * 2, (index + 1) * HASH_BYTES * 2);
    return {
      seq: at / IDENTITY_BYTES + 1,
      raw: field(0),
      guid: field(1),
      link: field(2),
      title: field(3),
      text: field(4),
      wording: field(5),
      addresses: field(6),
      date: this.rows.readIntBE(at + DATE_AT, DATE_BYTES) || null,
      minorRevisions: this.rows.readUInt8(at + MINOR_REVISIONS_AT),
      isDateCorrected: this.rows.readUInt8(at + MINOR_REVISIONS_AT + 1) === 1,
    };
  }
}
