import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { Decided, Decision } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause, Stamped } from '../../../platform/event-log/event.js';
import { actsOnEntries, type RuleSet, ruleSetAggregate } from './rule-set.js';
import { type RuleEvent, rulesStream } from './rule.events.js';
import { HoldForRules } from '../../reading/rule-runs/rule-run.commands.js';

/** Runs decisions against the stream of a user's rules. */
@Injectable()
export class RuleSets {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly commands: CommandBus,
  ) {}

  decide<Result = undefined>(
    user: string,
    cause: Cause,
    decision: Decision<RuleSet, RuleEvent, Result>,
  ): Promise<Decided<Stamped<RuleEvent>, Result>> {
    return this.aggregates.decide(ruleSetAggregate, rulesStream(user), cause, decision);
  }

  /** As `decide`, for a decision that may give the user their first rule, or take their last. */
  async change<Result = undefined>(
    user: string,
    cause: Cause,
    decision: Decision<RuleSet, RuleEvent, Result>,
  ): Promise<Result> {
    const { result } = await this.decide(user, cause, decision);
    await this.updateHold(user, cause);
    return result;
  }

  /** Holds the user's new entries exactly if rules will act on them. It looks again, since a rule may change meanwhile. */
  async updateHold(user: string, cause: Cause): Promise<void> {
    const holds = await this.read(user, actsOnEntries);
    await this.commands.execute(new HoldForRules(cause, user, holds));
    if (holds !== (await this.read(user, actsOnEntries))) await this.updateHold(user, cause);
  }

  read<View>(user: string, look: (set: RuleSet) => View): Promise<View> {
    return this.aggregates.read(ruleSetAggregate, rulesStream(user), look);
  }
}
