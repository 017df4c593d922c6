import type { Stamped } from '../../../platform/event-log/event.js';
import type { ReaderEvent } from '../reader/reader.events.js';
import { readerAggregate } from '../reader/reader.js';
import { recordRuleRun, type RuleRun } from './rule-run.decisions.js';

const [user, source] = ['u', 's'];
const added = { user, source, feed: 1, url: '', name: null, category: null, hidden: [], fetchRevision: 0 };

function readerAt(head: number) {
  const events = [
    { type: 'SourceAdded', data: added },
    { type: 'RulesStarted', data: { user, heads: { 1: head } } },
  ] as Stamped<ReaderEvent>[];
  return events.reduce((reader, event) => readerAggregate.evolve(reader, event), readerAggregate.initial());
}

/** Over entries 3 to 6, all of which the rule matches. */
const run: RuleRun = {
  parts: [{ feed: 1, source, after: 2, last: 6 }],
  effects: [{ by: { rule: 'r' }, entries: { 1: [[3, 6]] }, changes: { is_read: true }, hasWebhook: true }],
  deliveryLimit: 3,
};

it('acts only on the entries that no other run has passed', () => {
  const entries = { 1: [[5, 6]] };
  expect(recordRuleRun(readerAt(4), user, run).events).toEqual([
    { type: 'EntriesRead', data: { user, entries, by: { rule: 'r' } } },
    { type: 'RulesRan', data: { user, heads: { 1: 6 }, deliveries: [{ rule: 'r', first: 0, entries }] } },
  ]);
  expect(recordRuleRun(readerAt(6), user, run).events).toEqual([]);
});

it('releases nothing that would skip entries which the rules have not seen', () => {
  expect(recordRuleRun(readerAt(1), user, run).events).toEqual([]);
});

it('still marks and releases entries whose deliveries have no room', () => {
  const { events, result } = recordRuleRun(readerAt(2), user, run);
  expect(events[1]).toEqual({ type: 'RulesRan', data: { user, heads: { 1: 6 } } });
  expect(result).toEqual([{ rule: 'r', count: 4 }]);
});
