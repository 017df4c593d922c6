import { type Ranges, rangesOf } from '../../../platform/primitives/ranges.js';
import { linkHash } from './fingerprint.js';
import { entriesIn, type Identity, type IdentityRows, KnownIdentities } from './identity.js';
import { matchItems } from './matching.js';

interface Comparison {
  /** Entries of one feed, and that feed's site. */
  items: IdentityRows;
  siteUrl: string | null;
  /** Entries of another feed. */
  known: IdentityRows;
}

/** Those of `items` that a poll of the other feed would recognise among `known`. It runs in a worker thread. */
export function repeatedEntries({ items, known, siteUrl }: Comparison): Ranges {
  const seqs = new Map(entriesIn(items).map(({ seq, ...identity }): [Identity, number] => [identity, seq]));
  const pairs = matchItems([...seqs.keys()], [], new KnownIdentities([known]), linkHash(siteUrl));
  return rangesOf([...pairs.keys()].map((identity) => seqs.get(identity) as number));
}
