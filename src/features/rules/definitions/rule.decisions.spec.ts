import { type RuleSet, ruleSetAggregate, withChanges } from './rule-set.js';
import type { PartialRuleBody } from './rule.contract.js';
import { changeRule, createRule } from './rule.decisions.js';

function having(count: number, body: PartialRuleBody): RuleSet {
  const set = ruleSetAggregate.initial();
  for (let order = 0; order < count; order++)
    set.rules.set(`r${order}`, {
      id: `r${order}`,
      order,
      definition: withChanges(body),
      suspended: null,
      webhookError: null,
    });
  return set;
}

it.each([
  [1000, { q: 'a' }, 'at most 1000 rules'],
  [20, { actions: { webhook: 'http://127.0.0.1/' } }, 'at most 20 rules'],
  [250, { q: 'a'.repeat(1000) }, 'at most 250000 characters'],
])('takes %i such rules and no more, and still lets one be changed', (limit, body, refusal) => {
  const create = (count: number) =>
    createRule(having(count, body), { user: 'u', rule: 'new' }, withChanges(body), false);
  expect(create(limit - 1).events).toHaveLength(1);
  expect(() => create(limit)).toThrow(refusal);
  expect(changeRule(having(limit, body), { user: 'u', rule: 'r0' }, { name: 'Mine' })).toHaveLength(1);
});
