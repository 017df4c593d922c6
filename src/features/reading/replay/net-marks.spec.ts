import fc from 'fast-check';
import { rangesOf } from '../../../platform/primitives/ranges.js';
import { markEntries } from '../reader/mark.decisions.js';
import { markValueOf } from '../reader/marks.js';
import { readerAggregate } from '../reader/reader.js';
import { evolveSubscription } from '../reader/subscription.js';
import { NetMarks } from './net-marks.js';

const mark = fc.record({
  seqs: fc.array(fc.integer({ min: 1, max: 8 }), { maxLength: 5 }).map(rangesOf),
  flag: fc.constantFrom('is_read', 'is_starred', 'is_bookmarked', 'a label'),
  value: fc.boolean(),
});
const source = { user: 'u', source: 's', feed: 1 };
const start = { ...source, name: null, category: null, url: '', hidden: [], fetchRevision: 0 };

it('gives the same subscription as folding every event, subscribed or not', () => {
  fc.assert(
    fc.property(fc.array(mark, { maxLength: 30 }), fc.array(mark, { maxLength: 30 }), (subscribed, unsubscribed) => {
      let state = evolveSubscription(undefined, { type: 'SourceAdded', data: start }, 1);
      for (const marks of [subscribed, unsubscribed]) {
        const [before, net] = [state, new NetMarks()];
        for (const { seqs, flag, value } of marks) {
          const reader = readerAggregate.initial();
          if (state) reader.subscriptions.set(1, state);
          const changes = flag === 'a label' ? { [value ? 'addLabels' : 'removeLabels']: [flag] } : { [flag]: value };
          for (const event of markEntries(reader, 'u', [{ entries: { 1: seqs }, changes }])) {
            state = evolveSubscription(state, event, 1);
            for (const range of event.data.entries[1]!) net.add(markValueOf(event).mark, ...range);
          }
        }
        expect(net.applyTo(before)).toEqual(state);
        state = evolveSubscription(state, { type: 'SourceRemoved', data: source }, 1);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
