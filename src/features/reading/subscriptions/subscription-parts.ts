// A subscription as it is stored: a header, and a document for each block of sequences in which the user has set a mark.
// Each part is folded without the others, so a click rewrites one block. Together they give what `evolveSubscription` does.
import {
  between,
  blocksOf,
  intersect,
  joined,
  type Ranges,
  size,
  subtract,
  union,
} from '../../../platform/primitives/ranges.js';
import { EMPTY_SETS, keptEntries, markValueOf, type SetName, type Sets, withMark } from '../reader/marks.js';
import { isMarkEvent, isSourceStart, type SubscriptionEvent } from '../reader/reader.events.js';
import { evolveSubscription, kindOfOwnFeed, NO_SOURCE, type Subscription } from '../reader/subscription.js';

export const BLOCK_SEQUENCES = 1024;

/** `visible` has only what the source shows. A header stays after its source is removed, since blocks may keep entries. */
export type Header = Omit<Subscription, 'sets'>;

export interface FlagBlock {
  block: number;
  /** `unread` is all of the block that is not marked as read, whether it is visible or not. */
  sets: Sets;
  /** Entries that a mark kept when the source was added. The user has them even if the source hides them. */
  carried: Ranges;
}

/** Whether an event changes the header. The others change only blocks. */
export function changesHeader(event: SubscriptionEvent): boolean {
  return !isMarkEvent(event) || 'saved' in event.data;
}

export function evolveHeader(before: Header | undefined, event: SubscriptionEvent, feed: number): Header | undefined {
  if ('saved' in event.data) return { feed, ...NO_SOURCE, fetchRevision: 0, ...kindOfOwnFeed(event.data), visible: [] };
  if (event.type === 'SourceRemoved') return before && { ...before, ...NO_SOURCE, visible: [] };
  const after: (Header & { sets?: Sets }) | undefined = evolveSubscription(
    before && { ...before, sets: EMPTY_SETS },
    event,
    feed,
  );
  delete after?.sets;
  return after;
}

/** Gives undefined for a block that has no mark set. */
export function evolveBlock(
  before: FlagBlock | undefined,
  event: SubscriptionEvent,
  { feed, block }: { feed: number; block: number },
): FlagBlock | undefined {
  const span = spanOf(block, block);
  let { sets, carried } = before ?? { sets: { ...EMPTY_SETS, unread: span }, carried: [] as Ranges };
  // An entry that the user did not have, or has no longer, is unread when it comes.
  const unreadUnless = (entries: Ranges, had: Ranges): Sets => ({
    ...sets,
    unread: union(sets.unread, subtract(entries, had)),
  });
  if (isSourceStart(event)) {
    if (event.data.resumes) return before;
    carried = union(carried, keptEntries({ sets }));
    sets = unreadUnless(span, carried);
  } else if (event.type === 'SourceRemoved') {
    carried = [];
    sets = unreadUnless(span, keptEntries({ sets }));
  } else if (event.type !== 'SourceChanged') {
    const entries = intersect(span, event.data.entries[feed] ?? []);
    if (event.data.saved) sets = unreadUnless(entries, keptEntries({ sets }));
    sets = withMark(sets, markValueOf(event), entries);
  }
  const after = { block, sets, carried };
  return keepsAny(after) || size(sets.unread) < BLOCK_SEQUENCES ? after : undefined;
}

/** Whether a block has more than read marks. */
export function keepsAny({ carried, sets }: FlagBlock): boolean {
  return carried.length > 0 || Object.keys(sets).some((name) => name !== 'unread' && sets[name as SetName]?.length);
}

/** `blocks` are in ascending order. Gives undefined if the user has nothing of the feed. */
export function assemble(
  header: Header,
  blocks: readonly FlagBlock[],
): Pick<Subscription, 'visible' | 'sets'> | undefined {
  const visible =
    header.source === null
      ? joined(blocks.map((block) => keptEntries(block)))
      : union(header.visible, joined(blocks.map(({ carried }) => carried)));
  if (header.source === null && visible.length === 0) return undefined;
  const parts = new Map<SetName, Ranges[]>();
  const add = (name: SetName, ranges: Ranges): void => {
    if (ranges.length > 0 && !parts.get(name)?.push(ranges)) parts.set(name, [ranges]);
  };
  let next = 0;
  for (const { block, sets } of blocks) {
    add('unread', spanOf(next, block - 1));
    for (const name of Object.keys(sets) as SetName[]) add(name, sets[name] ?? []);
    next = block + 1;
  }
  add('unread', spanOf(next, Infinity));
  const sets = { ...EMPTY_SETS };
  for (const [name, ranges] of parts) sets[name] = joined(ranges);
  sets.unread = intersect(visible, sets.unread);
  return { visible, sets };
}

/** The blocks all of whose sequences are among `entries`. */
export function blocksWithin(entries: Ranges): number[] {
  // No entry has the sequence 0.
  const sequences = union(entries, between(0, 0));
  return blocksOf(entries, BLOCK_SEQUENCES).filter((block) => subtract(spanOf(block, block), sequences).length === 0);
}

function spanOf(firstBlock: number, lastBlock: number): Ranges {
  return between(firstBlock * BLOCK_SEQUENCES, (lastBlock + 1) * BLOCK_SEQUENCES - 1);
}
