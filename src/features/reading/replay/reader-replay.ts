import type { Position } from '../../../platform/event-log/event-log.js';
import { feedRanges } from '../reader/mark.decisions.js';
import { type Mark, markValueOf } from '../reader/marks.js';
import {
  feedsOf,
  isCategoryEvent,
  isMarkEvent,
  isRuleRunEvent,
  isSourceStart,
  type ReaderEvent,
} from '../reader/reader.events.js';
import { evolveSubscription, type Subscription } from '../reader/subscription.js';
import { type Starts, withStart } from '../subscriptions/starts.js';
import type { SubscriptionDoc } from '../subscriptions/subscription.projection.js';
import { NetMarks } from './net-marks.js';
import { evolveRuleHeads, type RuleHeads } from '../reader/rule-heads.js';

/** What a user had at some time. */
export interface PastReader {
  categories: ReadonlySet<number>;
  /** By feed number. */
  subscriptions: ReadonlyMap<number, SubscriptionDoc>;
  ruleHeads: RuleHeads;
}

/** Folds a reader's events from the first, in time that grows in step with their number. */
export class ReaderReplay {
  private readonly categories = new Set<number>();
  private readonly subscriptions = new Map<number, Subscription>();
  private readonly added = new Map<number, Starts>();
  /** By feed, the marks that are not yet in its subscription. */
  private readonly marks = new Map<number, NetMarks>();
  private ruleHeads: RuleHeads = null;

  flip(mark: Mark, feed: number, from: number, to: number): void {
    let marks = this.marks.get(feed);
    if (!marks) this.marks.set(feed, (marks = new NetMarks()));
    marks.add(mark, from, to);
  }

  apply(event: ReaderEvent, time: number, position: Position): void {
    this.ruleHeads = evolveRuleHeads(this.ruleHeads, event);
    if (isRuleRunEvent(event)) return;
    if (isCategoryEvent(event)) {
      if (event.type === 'CategoryDeleted') this.categories.delete(event.data.category);
      else this.categories.add(event.data.category);
    } else if (isMarkEvent(event) && !event.data.saved) {
      const { mark } = markValueOf(event);
      for (const [feed, ranges] of feedRanges(event.data.entries))
        for (const [from, to] of ranges) this.flip(mark, feed, from, to);
    } else {
      for (const feed of feedsOf(event)) {
        this.settle(feed);
        const [before, starts] = [this.subscriptions.get(feed), this.added.get(feed)];
        const after = evolveSubscription(before, event, feed);
        this.store(feed, after);
        if (after && (isSourceStart(event) || !starts))
          this.added.set(
            feed,
            withStart(before && starts && { ...before, ...starts }, after, { addedAt: position, addedTime: time }),
          );
      }
    }
  }

  result(user: string): PastReader {
    for (const feed of this.marks.keys()) this.settle(feed);
    const subscriptions = new Map<number, SubscriptionDoc>();
    for (const [feed, subscription] of this.subscriptions) {
      const added = this.added.get(feed) ?? { addedAt: 0, addedTime: 0 };
      subscriptions.set(feed, Object.assign({ _id: `${user}:${feed}`, user, formerNames: [] }, subscription, added));
    }
    return { categories: this.categories, subscriptions, ruleHeads: this.ruleHeads };
  }

  private settle(feed: number): void {
    const marks = this.marks.get(feed);
    if (marks) this.store(feed, marks.applyTo(this.subscriptions.get(feed)));
    this.marks.delete(feed);
  }

  private store(feed: number, subscription: Subscription | undefined): void {
    if (subscription) this.subscriptions.set(feed, subscription);
    else this.subscriptions.delete(feed);
  }
}
