import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { abortable } from '../../../platform/concurrency/abortable.js';
import type { Position } from '../../../platform/event-log/event-log.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { between, intersect, type Ranges, upTo } from '../../../platform/primitives/ranges.js';
import type { Timeline, TimelineEntry } from '../../feeds/timeline/timeline.contract.js';
import { Readers } from '../reader/readers.js';
import { passedHead, type RuleHeads } from '../reader/rule-heads.js';
import { RuleFeedsModel } from './rule-feed.projection.js';
import { RunRules } from './run-rules.commands.js';
import { startOf } from './starts.js';
import type { SubscriptionDoc } from './subscription-docs.js';

/** A query waits for the rules until the oldest held entry is this old. So rules that are far behind delay no query. */
const WAIT_MS = 3000;

export interface Held {
  /** The last sequence that the rules have passed. */
  after: number;
  seqs: Ranges;
  /** Where in the log, and when, the first of them reached the user. */
  position: Position;
  time: number;
}

export interface WithHeld {
  subscription: SubscriptionDoc;
  timeline: Timeline;
  /** Set if entries are missing from `subscription`, because the user's rules have not passed them. */
  held?: Held;
}

/** Keeps new entries from a user until their rules have passed them, so that a muted entry is never seen unread. */
@Injectable()
export class HeldEntries {
  constructor(
    private readonly ruleFeeds: RuleFeedsModel,
    private readonly readers: Readers,
    private readonly commands: CommandBus,
    private readonly tail: LogTail,
  ) {}

  hasRules(user: string): Promise<boolean> {
    return this.ruleFeeds.hasRules(user);
  }

  /** Subscriptions that are read after this have all the marks that the rules made up to these heads. */
  async headsOf(user: string): Promise<RuleHeads> {
    const heads = await this.readers.read(user, ({ ruleHeads }) => ruleHeads && new Map(ruleHeads));
    await this.tail.catchUp();
    return heads;
  }

  /** What `load` gives, less the entries that are still held after a short wait for the rules. */
  async without<S extends WithHeld>(user: string, load: () => Promise<readonly S[]>): Promise<readonly S[]> {
    if (!(await this.hasRules(user))) return load();
    const shown = await this.shown(user, load);
    const oldest = shown.reduce((time, { held }) => Math.min(time, held?.time ?? Infinity), Infinity);
    if (oldest === Infinity) return shown;
    // The user's job runs the rules too, and reports any failure.
    const running = this.commands.execute(new RunRules(user)).catch(() => false);
    const waitMs = Math.min(oldest + WAIT_MS - Date.now(), WAIT_MS);
    if (waitMs <= 0) return shown;
    await abortable(running, AbortSignal.timeout(waitMs)).catch(() => false);
    return this.shown(user, load);
  }

  private async shown<S extends WithHeld>(user: string, load: () => Promise<readonly S[]>): Promise<readonly S[]> {
    const heads = await this.headsOf(user);
    const all = await load();
    const shown = all.map((each) => {
      const held = heldIn(each, heads);
      return held ? { ...each, held, subscription: upToHead(each.subscription, held.after) } : each;
    });
    // What is derived from a list is kept by its identity.
    return shown.some(({ held }) => held) ? shown : all;
  }
}

export function heldIn({ subscription, timeline }: WithHeld, heads: RuleHeads): Held | undefined {
  const after = passedHead(heads, subscription);
  if ((timeline.entries.at(-1)?.[1] ?? 0) <= after) return undefined;
  const seqs = intersect(intersect(timeline.entries, between(after + 1, Infinity)), subscription.visible);
  if (!seqs[0]) return undefined;
  const { position, time } = timeline.entry(seqs[0][0]) as TimelineEntry;
  const { addedAt, addedTime } = startOf(subscription, seqs[0][0]);
  return {
    after,
    seqs,
    position: Math.max(position, addedAt),
    time: Math.max(time, addedTime),
  };
}

function upToHead(subscription: SubscriptionDoc, head: number): SubscriptionDoc {
  const { visible, sets } = subscription;
  const unread = intersect(sets.unread, upTo(head));
  return Object.assign({}, subscription, { visible: intersect(visible, upTo(head)), sets: { ...sets, unread } });
}
