import type { FeedDiff } from '../diff/feed-diff.js';
import { type EditStreaks, mustWait } from '../feed/edit-streaks.js';

/** A version that this many documents in a row have had is recorded without further wait. */
const SIGHTINGS_TO_SETTLE = 4;

type Revision = FeedDiff['revised'][number];

/** A revision that is not recorded yet. */
export interface HeldRevision {
  version: Revision;
  sightings: number;
  /** The time of the entry's latest revision when this one was held. A later revision makes this one obsolete. */
  after: number;
}

export interface HeldBack {
  /** Without the revisions that must wait, and with held ones whose items have left the feed. */
  diff: FeedDiff;
  held: HeldRevision[];
}

/** `before` is what was held until now. `isWhole` says that the document lists all that the feed offers. */
export function holdBack(
  streaks: EditStreaks,
  before: HeldRevision[],
  { diff, isWhole, now }: { diff: FeedDiff; isWhole: boolean; now: number },
): HeldBack {
  const current = before.filter(({ version, after }) => streaks[version.seq]?.lastAt === after);
  const listed = new Set(diff.offered);
  const unlisted = current.filter(({ version }) => !listed.has(version.seq));
  const revised = isWhole ? unlisted.map(({ version }) => version) : [];
  const held = isWhole ? [] : unlisted;
  const renewed = [...diff.renewed];
  const bySeq = new Map(current.map((each) => [each.version.seq, each]));
  for (const version of diff.revised) {
    const { seq, enclosures } = version;
    const [streak, last] = [streaks[seq], bySeq.get(seq)];
    const sightings = last && readsTheSame(last.version, version) ? last.sightings + 1 : 1;
    if (streak && sightings < SIGHTINGS_TO_SETTLE && mustWait(streak, version, now)) {
      held.push({ version, sightings, after: streak.lastAt });
      if (enclosures.length > 0) renewed.push({ seq, enclosures });
    } else revised.push(version);
  }
  return { diff: { ...diff, revised, renewed }, held };
}

function readsTheSame(a: Revision, b: Revision): boolean {
  return (['title', 'url', 'author', 'content'] as const).every((field) => a[field] === b[field]);
}
