import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import type { Timeline } from '../../feeds/timeline/timeline.contract.js';
import { HeldEntries, heldIn } from '../subscriptions/held-entries.js';
import { RuleFeedsModel } from '../subscriptions/rule-feed.projection.js';
import { type Scope, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';

/** The entries of one feed that wait for a user's rules. */
export interface HeldFeed {
  feed: number;
  source: string;
  category: number | null;
  /** The last sequence that the rules have passed. */
  after: number;
  seqs: Ranges;
  timeline: Timeline;
}

/** The feed that has waited longest comes first. */
export class ListHeldFeeds extends Query<HeldFeed[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ListHeldFeeds)
export class ListHeldFeedsHandler implements IQueryHandler<ListHeldFeeds> {
  constructor(
    private readonly heldEntries: HeldEntries,
    private readonly subscribedFeeds: SubscribedFeeds,
  ) {}

  async execute({ user }: ListHeldFeeds): Promise<HeldFeed[]> {
    const heads = await this.heldEntries.headsOf(user);
    return (await this.subscribedFeeds.includingHeld(user))
      .flatMap((subscribed) => {
        const [{ feed, source, category }, held] = [subscribed.subscription, heldIn(subscribed, heads)];
        return held && source !== null ? { ...held, feed, source, category, timeline: subscribed.timeline } : [];
      })
      .sort((a, b) => a.position - b.position);
  }
}

/** The users who have rules, and who subscribe to one of `feeds` or are among `users`. */
export class FindUsersWithRules extends Query<string[]> {
  constructor(
    readonly feeds: number[],
    readonly users: string[],
  ) {
    super();
  }
}

@QueryHandler(FindUsersWithRules)
export class FindUsersWithRulesHandler implements IQueryHandler<FindUsersWithRules> {
  constructor(private readonly ruleFeeds: RuleFeedsModel) {}

  execute({ feeds, users }: FindUsersWithRules): Promise<string[]> {
    return this.ruleFeeds.usersOf(feeds, users);
  }
}

/** Throws `NotFound` for a source or a category that is not the user's. */
export class CheckScope extends Query<void> {
  constructor(
    readonly user: string,
    readonly scope: Scope,
  ) {
    super();
  }
}

@QueryHandler(CheckScope)
export class CheckScopeHandler implements IQueryHandler<CheckScope> {
  constructor(private readonly subscribedFeeds: SubscribedFeeds) {}

  async execute({ user, scope }: CheckScope): Promise<void> {
    if (scope.source !== undefined || scope.category !== undefined) await this.subscribedFeeds.of(user, scope);
  }
}
