import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { intersect } from '../../../platform/primitives/ranges.js';
import { EntryKeeper } from '../keeping/entry-keeper.js';
import { Readers } from '../reader/readers.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import {
  type DroppedDeliveries,
  recordRuleRun,
  type RuleEffect,
  type RuleRun,
  startRules,
  stopRules,
} from './rule-run.decisions.js';

export type { RuleEffect };

/** Says whether a user's new entries are held for rules. Saying so again makes the rules follow newly added sources. */
export class HoldForRules extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly holds: boolean,
  ) {
    super();
  }
}

@CommandHandler(HoldForRules)
export class HoldForRulesHandler implements ICommandHandler<HoldForRules> {
  constructor(
    private readonly readers: Readers,
    private readonly subscribedFeeds: SubscribedFeeds,
  ) {}

  async execute({ cause, user, holds }: HoldForRules): Promise<void> {
    const seen = new Map<number, number>();
    for (const { subscription, timeline } of holds ? await this.subscribedFeeds.includingHeld(user) : [])
      seen.set(subscription.feed, intersect(subscription.visible, timeline.entries).at(-1)?.[1] ?? 0);
    await this.readers.decideFor(user, cause, (reader) =>
      holds ? startRules(reader, user, seen) : stopRules(reader, user),
    );
  }
}

/** Marks held entries and releases them, in one append. Throws `Conflict`, and does neither, past the limits on labels. */
export class RecordRuleRun extends Command<DroppedDeliveries[]> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly run: RuleRun,
  ) {
    super();
  }
}

@CommandHandler(RecordRuleRun)
export class RecordRuleRunHandler implements ICommandHandler<RecordRuleRun> {
  constructor(
    private readonly readers: Readers,
    private readonly keeper: EntryKeeper,
  ) {}

  async execute({ cause, user, run }: RecordRuleRun): Promise<DroppedDeliveries[]> {
    const { result } = await this.readers.decideFor(user, cause, (reader) => recordRuleRun(reader, user, run));
    await this.keeper.protect(cause, user, run.effects);
    return result;
  }
}
