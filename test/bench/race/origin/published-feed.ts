import { gunzipSync, gzipSync } from 'node:zlib';
import { ENTRIES, type Generator } from './generator.js';

/** A feed's present document. It is kept compressed, since 10,000 of them would take over a gigabyte. */
export class PublishedFeed {
  gzip = gzipSync('');
  etag = '';
  modified = new Date(0);
  private next = 0;
  private spans: [start: number, end: number][] = [];

  constructor(
    private readonly generator: Generator,
    readonly f: number,
  ) {
    this.publish(ENTRIES);
  }

  get raw() {
    return gunzipSync(this.gzip);
  }

  /** Adds entries, and as many of the oldest drop out. */
  publish(added: number) {
    const before = this.raw;
    const items: Buffer[] = this.spans.map((span) => before.subarray(...span));
    for (let i = 0; i < added; i++) items.unshift(Buffer.from(this.generator.entry(this.f, this.next++)));
    items.length = ENTRIES;
    const { head, tail, modified } = this.generator.frame(this.f, this.next);
    let at = Buffer.byteLength(head);
    this.spans = items.map((item) => [at, (at += item.length)]);
    // Level 1 is nginx's default.
    this.gzip = gzipSync(Buffer.concat([Buffer.from(head), ...items, Buffer.from(tail)]), { level: 1 });
    this.etag = `W/"${this.f}-${this.next}"`;
    this.modified = modified;
  }
}
