import { diffFeed } from '../../src/features/feeds/diff/diff-feed.js';
import type { DiffOutcome, EntryVersion } from '../../src/features/feeds/diff/feed-diff.js';

const FEED_URL = 'https://site.test/blog/feed.xml';

export const rss = (items: string, head = '') =>
  `<rss version="2.0"><channel><title>Garden</title>${head}${items}</channel></rss>`;

export const atom = (entries: string, attributes = '') =>
  `<feed xmlns="http://www.w3.org/2005/Atom" ${attributes}><title>Garden</title>${entries}</feed>`;

/** Keeps what `diffFeed` finds from poll to poll, as the event log does. */
export class StoredFeed {
  readonly entries: EntryVersion[] = [];
  revisions = 0;

  constructor(private readonly url = FEED_URL) {}

  async poll(body: string | Uint8Array, contentType?: string): Promise<DiffOutcome> {
    const rows = Buffer.concat(this.entries.map(({ identity }) => Buffer.from(identity, 'base64')));
    const known = { seqs: this.entries.map((_, index) => index + 1), rows };
    const diff = await diffFeed({ bytes: Buffer.from(body), url: this.url, contentType, known });
    if (diff.kind !== 'feed') return diff;
    for (const { seq, ...entry } of diff.revised) this.entries[seq - 1] = entry;
    for (const entry of diff.discovered) this.entries.push(entry);
    for (const { seq, ...details } of diff.detailed) Object.assign(this.entries[seq - 1]!, details);
    this.revisions += diff.revised.length;
    return diff;
  }
}

export const diffOf = (body: string | Uint8Array) => new StoredFeed().poll(body);

/** A document's entries, oldest first. */
export async function entriesOf(body: string | Uint8Array): Promise<EntryVersion[]> {
  const diff = await diffOf(body);
  if (diff.kind !== 'feed') throw new Error(`Not read as a feed: ${JSON.stringify(diff)}`);
  return diff.discovered;
}
