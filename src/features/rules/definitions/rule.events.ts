import type { Event, EventKinds } from '../../../platform/event-log/event.js';
import type { Conditions } from '../matching/patterns.js';

export interface RuleDefinition extends Conditions {
  name: string | null;
  source: string | null;
  category: number | null;
  marks: { read: boolean; star: boolean; bookmark: boolean; label: string | null };
  webhook: string | null;
}

interface OfRule {
  user: string;
  rule: string;
}

export interface UserSettings {
  duplicates: 'keep' | 'read';
}

/** The delivery of one entry to a rule's webhook, by the number that a `RulesRan` gave it. */
export interface RuleDelivery extends OfRule {
  delivery: number;
  entry: number;
}

/** `attempts` is 0 if the rule, its webhook or the entry was gone. */
type RuleWebhookEnded = Event<'RuleWebhookEnded', RuleDelivery & { attempts: number; error: string | null }>;

export type RuleSaved = Event<'RuleCreated', OfRule & RuleDefinition> | Event<'RuleChanged', OfRule & RuleDefinition>;

/** In `rules-USER`. What rules do to entries is in the reader's stream. */
export type RuleEvent =
  | RuleSaved
  | Event<'RuleDeleted', OfRule>
  | Event<'RuleSuspended', OfRule & { reason: string }>
  | Event<'UserSettingsChanged', { user: string } & UserSettings>
  | RuleWebhookEnded
  | Event<'RuleWebhooksDropped', OfRule & { count: number }>;

export const ruleEvents: EventKinds<RuleEvent> = {
  // The path of a webhook is often its password.
  RuleCreated: { secrets: ['webhook'] },
  RuleChanged: { secrets: ['webhook'] },
  RuleDeleted: {},
  RuleSuspended: {},
  UserSettingsChanged: {},
  RuleWebhookEnded: {},
  RuleWebhooksDropped: {},
};

export function rulesStream(user: string): string {
  return `rules-${user}`;
}
