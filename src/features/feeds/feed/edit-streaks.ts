// What a feed's state remembers of entries that keep being revised: how often, and which of their parts stayed the same.
import { crc32 } from 'node:zlib';
import { HOUR_MS } from '../../../platform/primitives/durations.js';
import { includes, type Ranges } from '../../../platform/primitives/ranges.js';
import type { EntryVersion } from '../diff/feed-diff.js';

const FREE_REVISIONS = 5;
const MIN_WAIT_MS = HOUR_MS;
const MAX_WAIT_MS = 30 * 24 * HOUR_MS;
/** Under a day, so that an entry that is rewritten daily, such as a menu, shows each day's text. */
const MAX_WAIT_IF_REWRITTEN_MS = 20 * HOUR_MS;
/** A streak ends if no revision comes for this long after one was allowed. It is longer than the time between polls. */
const QUIET_MS = 48 * HOUR_MS;
/** Of a longer text, the sentences between this many at each end count as one part. */
const SENTENCES_AT_EACH_END = 128;
const SENTENCE_END = /<\/?(?:p|div|li|br|hr|h\d|tr|blockquote|pre|figure)\b[^<>]*>|\n|[.!?]\s|。/;

/** An entry's revisions since it was last quiet. Times are epoch ms. */
export interface EditStreak {
  revisions: number;
  firstAt: number;
  lastAt: number;
  /** Checksums of the parts that all of these revisions have. */
  steady: number[];
  mostSentences: number;
  /** Whether the steady parts are less than half of the latest revision. */
  isRewritten: boolean;
}

/** By sequence, for entries that the feed offers. */
export type EditStreaks = Record<number, EditStreak>;

export function withRevision(before: EditStreak | undefined, version: EntryVersion, time: number): EditStreak {
  const { parts, sentences } = partsOf(version);
  const steady = before?.steady.filter((checksum) => parts.has(checksum)) ?? [...parts.keys()];
  const lengthOf = (checksums: number[]): number => checksums.reduce((sum, each) => sum + (parts.get(each) ?? 0), 0);
  return {
    revisions: (before?.revisions ?? 0) + 1,
    firstAt: before?.firstAt ?? time,
    lastAt: time,
    steady,
    mostSentences: Math.max(sentences, before?.mostSentences ?? 0),
    isRewritten: lengthOf(steady) < lengthOf([...parts.keys()]) / 2,
  };
}

export function ongoingStreaks(streaks: EditStreaks, offered: Ranges, time: number): EditStreaks {
  return Object.fromEntries(
    Object.entries(streaks).filter(
      ([seq, streak]) => includes(offered, Number(seq)) && time < dueAt(streak) + QUIET_MS,
    ),
  );
}

/** Whether a new version must wait: it comes too soon, and changes only what has changed before. */
export function mustWait(streak: EditStreak, version: EntryVersion, now: number): boolean {
  if (now >= dueAt(streak) || streak.revisions < FREE_REVISIONS) return false;
  const { parts, sentences } = partsOf(version);
  return sentences <= streak.mostSentences && streak.steady.every((checksum) => parts.has(checksum));
}

/** Roughly the bytes that the streaks take in memory. */
export function sizeOfStreaks(streaks: EditStreaks): number {
  return Object.values(streaks).reduce((bytes, { steady }) => bytes + 120 + 8 * steady.length, 0);
}

/** The wait is as long as the streak has lasted, so it doubles with each revision. */
function dueAt({ firstAt, lastAt, isRewritten }: EditStreak): number {
  const longest = isRewritten ? MAX_WAIT_IF_REWRITTEN_MS : MAX_WAIT_MS;
  return lastAt + Math.min(Math.max(lastAt - firstAt, MIN_WAIT_MS), longest);
}

/** The lengths of a version's fields and sentences, by checksum. Enclosures are left out: many are signed afresh. */
function partsOf({ title, url, author, content }: EntryVersion): { parts: Map<number, number>; sentences: number } {
  const texts = content.split(SENTENCE_END).filter((text) => text.trim() !== '');
  const sentences = texts.length;
  const middle = texts.splice(SENTENCES_AT_EACH_END, sentences - 2 * SENTENCES_AT_EACH_END).join();
  const parts = new Map([...texts, middle].map((text) => [crc32(text), text.length]));
  for (const field of [{ title }, { url }, { author }]) parts.set(crc32(JSON.stringify(field)), 0);
  return { parts, sentences };
}
