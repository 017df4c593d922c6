import { gunzipSync, gzipSync } from 'node:zlib';
import { ENTRIES, type Generator } from './generator.js';

/** A feed's present document. It is kept compressed, since 10,000 of them would take over a gigabyte. */
export class PublishedFeed {
  gzip = gzipSync('');
  etag = '';
  modified = new Date(0);
  /** The number of its next entry. */
  next: number;
  private spans: [start: number, end: number][] = [];

  constructor(
    private readonly generator: Generator,
    readonly f: number,
    first = 0,
  ) {
    this.next = first;
    this.publish(ENTRIES);
  }

  get raw() {
    return gunzipSync(this.gzip);
  }

  /** Adds entries, and the oldest drop out to leave `listed`. */
  publish(added: number, listed = ENTRIES) {
    const before = this.raw;
    const items: Buffer[] = this.spans.map((span) => before.subarray(...span));
    for (let i = 0; i < added; i++) items.unshift(Buffer.from(this.generator.entry(this.f, this.next++)));
    items.splice(listed);
    const { head, tail, modified } = this.generator.frame(this.f, this.next);
    let at = Buffer.byteLength(head);
    this.spans = items.map((item) => [at, (at += item.length)]);
    // Level 1 is nginx's default.
    this.gzip = gzipSync(Buffer.concat([Buffer.from(head), ...items, Buffer.from(tail)]), { level: 1 });
    this.etag = `W/"${this.f}-${this.next}"`;
    this.modified = modified;
  }
}
