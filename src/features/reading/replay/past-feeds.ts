import { Injectable } from '@nestjs/common';
import type { Position } from '../../../platform/event-log/event-log.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { intersect, upTo } from '../../../platform/primitives/ranges.js';
import { type Scope, type SubscribedFeed, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import type { SubscriptionDoc } from '../subscriptions/subscription.projection.js';
import { PastReaders } from './past-readers.js';
import { passedHead, type RuleHeads } from '../reader/rule-heads.js';

/** What `SubscribedFeeds` would have given at a time, less what has been pruned or erased since. */
@Injectable()
export class PastFeeds {
  constructor(
    private readonly readers: PastReaders,
    private readonly subscribedFeeds: SubscribedFeeds,
  ) {}

  /** Throws `NotFound` for a source or a category that the user did not have then. */
  async of(user: string, { source, category, withUnsubscribed }: Scope, at: Date): Promise<SubscribedFeed[]> {
    const { categories, subscriptions, ruleHeads } = await this.readers.at(user, at);
    if (category !== undefined && !categories.has(category)) throw notAtThatTime('category');
    const ofSource = [...subscriptions.values()].filter((each) => source === undefined || each.source === source);
    if (source !== undefined && ofSource.length === 0) throw notAtThatTime('source');
    const inScope = ofSource.filter(
      (each) => (withUnsubscribed || each.source !== null) && (category === undefined || each.category === category),
    );
    return this.join(inScope, ruleHeads, at);
  }

  async one(user: string, feed: number, at: Date): Promise<SubscribedFeed | undefined> {
    const { subscriptions, ruleHeads } = await this.readers.at(user, at);
    const subscription = subscriptions.get(feed);
    return subscription && (await this.join([subscription], ruleHeads, at))[0];
  }

  async categories(user: string, at: Date): Promise<ReadonlySet<number>> {
    return (await this.readers.at(user, at)).categories;
  }

  /** A position in the log by which the user had the entries of that time, and no later ones. */
  async position(user: string, at: Date): Promise<Position> {
    return (await this.of(user, { withUnsubscribed: true }, at)).reduce(
      (last, { subscription, feed, timeline }) =>
        Math.max(last, subscription.addedAt, timeline.entry(feed.head)?.position ?? 0),
      0,
    );
  }

  /** Each feed ends with the last entry that had been discovered and passed by the rules. Its title and address are today's. */
  private async join(subscriptions: SubscriptionDoc[], ruleHeads: RuleHeads, at: Date): Promise<SubscribedFeed[]> {
    return (await this.subscribedFeeds.join(subscriptions)).map(({ subscription, feed, timeline }) => {
      const head = Math.min(timeline.lastAtTime(at.getTime()), passedHead(ruleHeads, subscription));
      const visible = intersect(subscription.visible, upTo(head));
      return {
        subscription: { ...subscription, visible },
        feed: { ...feed, head },
        timeline: timeline.datedAt(at.getTime()),
      };
    });
  }
}

function notAtThatTime(what: 'source' | 'category'): NotFound {
  return new NotFound(`at: you did not have this ${what} at that time`);
}
