import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import type { MarkChanges } from '../../reading/marking/mark.commands.js';
import type { RuleEffect } from '../../reading/rule-runs/rule-run.commands.js';
import { MAX_WAITING_DELIVERIES, type PartialRuleBody, type Rule } from './rule.contract.js';
import type { RuleDefinition, RuleEvent, UserSettings } from './rule.events.js';
import { between, type Ranges, union } from '../../../platform/primitives/ranges.js';

export interface StoredRule extends Pick<Rule, 'id' | 'suspended' | 'webhookError'> {
  definition: RuleDefinition;
  /** Its place among the user's rules: the revision that created it. */
  order: number;
}

/** One user's rules, oldest first, and their settings. */
export interface RuleSet {
  rules: Map<string, StoredRule>;
  settings: UserSettings;
  /** The numbers of the webhook deliveries that are over. */
  endedDeliveries: Ranges;
}

const DROPPED = `Entries were not sent, because over ${MAX_WAITING_DELIVERIES} deliveries would have been waiting.`;

export const ruleSetAggregate: Aggregate<RuleSet, RuleEvent> = {
  initial: () => ({ rules: new Map(), settings: { duplicates: 'keep' }, endedDeliveries: [] }),
  evolve: (set, { type, data, revision }) => {
    if (type === 'UserSettingsChanged') return { ...set, settings: { duplicates: data.duplicates } };
    if (type === 'RuleWebhookEnded')
      set.endedDeliveries = union(set.endedDeliveries, between(data.delivery, data.delivery));
    const [id, before] = [data.rule, set.rules.get(data.rule)];
    if (type === 'RuleCreated' || type === 'RuleChanged') {
      const definition = definitionOf(data);
      const webhookError = before?.definition.webhook === data.webhook ? before.webhookError : null;
      set.rules.set(id, { id, definition, order: before?.order ?? revision, suspended: null, webhookError });
    } else if (type === 'RuleDeleted') set.rules.delete(id);
    else if (before && type === 'RuleSuspended') set.rules.set(id, { ...before, suspended: data.reason });
    else if (before && type === 'RuleWebhookEnded' && data.attempts > 0)
      set.rules.set(id, { ...before, webhookError: data.error });
    else if (before && type === 'RuleWebhooksDropped') set.rules.set(id, { ...before, webhookError: DROPPED });
    return set;
  },
  snapshotVersion: 1,
  sizeOf: ({ rules }) => 2000 * rules.size,
};

const BLANK: RuleDefinition = {
  name: null,
  q: null,
  pattern: null,
  except: [],
  source: null,
  category: null,
  marks: { read: false, star: false, bookmark: false, label: null },
  webhook: null,
};

function definitionOf({ name, q, pattern, except, source, category, marks, webhook }: RuleDefinition): RuleDefinition {
  return { name, q, pattern, except, source, category, marks, webhook };
}

/** A field that `body` leaves out stays as it was. `actions` are replaced together. */
export function withChanges(body: PartialRuleBody, before = BLANK): RuleDefinition {
  const { name = before.name, q = before.q, pattern = before.pattern, except = before.except } = body;
  const { source = before.source, category = before.category } = body;
  const actions = body.actions ?? { ...before.marks, webhook: before.webhook };
  const { read = false, star = false, bookmark = false, label = null, webhook = null } = actions;
  return {
    name,
    q: q?.trim() || null,
    pattern,
    except: except ?? [],
    source,
    category,
    marks: { read, star, bookmark, label },
    webhook,
  };
}

export function ruleIn({ rules }: RuleSet, id: string): StoredRule {
  const rule = rules.get(id);
  if (!rule) throw new NotFound('rule: you have none with this id');
  return rule;
}

export function runningRules({ rules }: RuleSet): StoredRule[] {
  return [...rules.values()].filter(({ suspended }) => suspended === null);
}

/** Whether anything is to be done to the user's new entries. */
export function actsOnEntries(set: RuleSet): boolean {
  return set.settings.duplicates === 'read' || runningRules(set).length > 0;
}

export function scopeOf({ source, category }: RuleDefinition): { source?: string; category?: number } {
  return { source: source ?? undefined, category: category ?? undefined };
}

export function viewOf({ id, definition, suspended, webhookError }: StoredRule): Rule {
  const { marks, webhook, ...conditions } = definition;
  const actions = Object.fromEntries(Object.entries({ ...marks, webhook }).filter(([, value]) => value));
  return { id, ...conditions, actions, suspended, webhookError };
}

export function changesOf({ read, star, bookmark, label }: RuleDefinition['marks']): MarkChanges {
  return {
    ...(read && { is_read: true }),
    ...(star && { is_starred: true }),
    ...(bookmark && { is_bookmarked: true }),
    ...(label !== null && { addLabels: [label] }),
  };
}

export function originOf(rule: string, name: string | null): RuleEffect['by'] {
  return name === null ? { rule } : { rule, ruleName: name };
}
