import { isDeepStrictEqual } from 'node:util';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { Conflict } from '../../../platform/primitives/problems.js';
import { patternsOf } from '../matching/patterns.js';
import { ruleIn, type RuleSet, withChanges } from './rule-set.js';
import { MAX_CONDITION_CHARACTERS, MAX_RULES, MAX_WEBHOOK_RULES, type PartialRuleBody } from './rule.contract.js';
import type { RuleDefinition, RuleEvent, UserSettings } from './rule.events.js';

interface RuleRef {
  user: string;
  rule: string;
}

/** The result is the rule's id. With `unlessEqual`, that of a rule which the user has already, and which may add a webhook. */
export function createRule(
  set: RuleSet,
  ref: RuleRef,
  definition: RuleDefinition,
  unlessEqual: boolean,
): Decided<RuleEvent, string> {
  const isEqual = (other: RuleDefinition): boolean =>
    isDeepStrictEqual({ ...other, webhook: definition.webhook }, definition);
  const equal = unlessEqual && [...set.rules.values()].find((each) => isEqual(each.definition));
  if (equal) return { events: [], result: equal.id };
  if (set.rules.size >= MAX_RULES) throw new Conflict(`An account has at most ${MAX_RULES} rules.`);
  if (definition.webhook) checkWebhookRoom(set);
  checkConditionRoom(set, lengthOf(definition));
  return { events: [{ type: 'RuleCreated', data: { ...ref, ...definition } }], result: ref.rule };
}

export function changeRule(set: RuleSet, ref: RuleRef, body: PartialRuleBody): RuleEvent[] {
  const { definition: before, suspended } = ruleIn(set, ref.rule);
  const definition = withChanges(body, before);
  if (definition.webhook && !before.webhook) checkWebhookRoom(set);
  checkConditionRoom(set, lengthOf(definition) - lengthOf(before));
  if (!suspended && isDeepStrictEqual(definition, before)) return [];
  return [{ type: 'RuleChanged', data: { ...ref, ...definition } }];
}

export function deleteRule(set: RuleSet, ref: RuleRef): RuleEvent[] {
  ruleIn(set, ref.rule);
  return [{ type: 'RuleDeleted', data: ref }];
}

export function suspendRule({ rules }: RuleSet, ref: RuleRef, reason: string): RuleEvent[] {
  return rules.get(ref.rule)?.suspended === null ? [{ type: 'RuleSuspended', data: { ...ref, reason } }] : [];
}

export function changeSettings(
  set: RuleSet,
  user: string,
  changes: Partial<UserSettings>,
): Decided<RuleEvent, UserSettings> {
  const result = { ...set.settings, ...changes };
  const isSame = isDeepStrictEqual(result, set.settings);
  return { events: isSame ? [] : [{ type: 'UserSettingsChanged', data: { user, ...result } }], result };
}

function checkWebhookRoom({ rules }: RuleSet): void {
  if ([...rules.values()].filter(({ definition }) => definition.webhook).length >= MAX_WEBHOOK_RULES)
    throw new Conflict(`actions.webhook: at most ${MAX_WEBHOOK_RULES} rules of an account can have one`);
}

function checkConditionRoom({ rules }: RuleSet, more: number): void {
  if ([...rules.values()].reduce((sum, { definition }) => sum + lengthOf(definition), more) > MAX_CONDITION_CHARACTERS)
    throw new Conflict(
      `The queries and patterns of an account have at most ${MAX_CONDITION_CHARACTERS} characters in all.`,
    );
}

function lengthOf(definition: RuleDefinition): number {
  return patternsOf(definition).reduce((sum, { regex }) => sum + regex.length, definition.q?.length ?? 0);
}
