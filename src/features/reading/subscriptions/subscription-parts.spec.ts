import fc from 'fast-check';
import { includes, rangesOf } from '../../../platform/primitives/ranges.js';
import { markEntries } from '../reader/mark.decisions.js';
import { readerAggregate } from '../reader/reader.js';
import { FLAG_NAMES } from '../reader/flags.js';
import type { SubscriptionEvent } from '../reader/reader.events.js';
import { evolveSubscription, type Subscription } from '../reader/subscription.js';
import {
  assemble,
  blocksWithin,
  changesHeader,
  evolveBlock,
  evolveHeader,
  type FlagBlock,
  type Header,
} from './subscription-parts.js';

const [user, feed, source] = ['u', 1, 's'];
const BLOCKS = [0, 1, 2, 3, 4];

// On both sides of the blocks' borders, and across whole blocks.
const seq = fc.constantFrom(1, 2, 1022, 1023, 1024, 1025, 2047, 2048, 4100);
const entries = fc.oneof(
  fc.array(seq, { maxLength: 4 }).map(rangesOf),
  fc.tuple(seq, seq).map(([a, b]) => [[Math.min(a, b), Math.max(a, b)] as const]),
);
const step = fc.record({
  kind: fc.constantFrom('flag', 'flag', 'flag', 'source'),
  flag: fc.constantFrom(...FLAG_NAMES, 'a', 'b.c'),
  value: fc.boolean(),
  entries,
  seq,
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

/** What the decisions would write. */
function eventsOf(
  state: Subscription | undefined,
  { kind, flag, value, entries, seq }: Step,
  isSavedPages: boolean,
): SubscriptionEvent[] {
  if (kind === 'flag') {
    const reader = { ...readerAggregate.initial(), subscriptions: new Map(state && [[feed, state]]) };
    const changes = flag.startsWith('is_') ? { [flag]: value } : { [value ? 'addLabels' : 'removeLabels']: [flag] };
    return markEntries(reader, user, [{ entries: { [feed]: entries }, changes }]);
  }
  if (isSavedPages) {
    if (includes(state?.sets.bookmarked ?? [], seq)) return [];
    return [{ type: 'EntriesBookmarked', data: { user, entries: { [feed]: [[seq, seq]] }, saved: true } }];
  }
  const start = {
    user,
    source,
    feed,
    name: null,
    category: null,
    url: 'http://a.test',
    hidden: entries,
    fetchRevision: 1,
  };
  if (!state?.source)
    return [{ type: 'SourceAdded', data: value ? start : { ...start, hidden: [[1, 9_999_999]], pending: true } }];
  if (state.pendingUrl && value) return [{ type: 'SourceStarted', data: start }];
  return [{ type: 'SourceRemoved', data: { user, source, feed } }];
}

it('assembles from parts, each folded alone, the subscription that is folded whole', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30, size: 'max' }), fc.boolean(), (steps, isSavedPages) => {
      let whole: Subscription | undefined;
      let header: Header | undefined;
      let blocks: (FlagBlock | undefined)[] = [];
      for (const each of steps) {
        for (const event of eventsOf(whole, each, isSavedPages)) {
          whole = evolveSubscription(whole, event, feed);
          if (changesHeader(event)) header = evolveHeader(header, event, feed);
          blocks = BLOCKS.map((block) => evolveBlock(blocks[block], event, { feed, block }));
          const assembled = assemble(
            header!,
            blocks.filter((block) => block !== undefined),
          );
          expect(assembled && { ...header, ...assembled }).toEqual(whole);
        }
      }
    }),
    { seed: 1, numRuns: 400 },
  );
});

it('takes a block for pruned only if it has no entry left', () => {
  expect(
    blocksWithin([
      [1, 1500],
      [1502, 4094],
    ]),
  ).toEqual([0, 2]);
});
