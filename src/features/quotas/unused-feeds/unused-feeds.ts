import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { GetUsers } from '../../accounts/account/account.queries.js';
import { EraseThreads } from '../../comments/comment.commands.js';
import { CloseFeeds, EraseFeeds } from '../../feeds/registry/closing.commands.js';
import { SelectUsedFeeds } from '../../reading/export/reader-data.queries.js';
import { FeedTiesModel } from './feed-tie.projection.js';
import { type CheckedTie, type UnusedFeed, unusedFeed } from './feed-use.js';

const ERASED_AT_ONCE = 200;

type Selection = (feed: UnusedFeed) => boolean | Promise<boolean>;

/** Finds and erases the shared feeds that nobody subscribes to, keeps an entry of or has commented on. */
@Injectable()
export class UnusedFeeds {
  constructor(
    private readonly ties: FeedTiesModel,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  async all(): Promise<UnusedFeed[]> {
    const open = await this.ties.feedsWhere({ state: 'open' });
    const used = new Set(await this.ties.feedsWhere({ state: { $in: ['subscribed', 'posted'] } }));
    return this.among(open.filter((feed) => !used.has(feed)));
  }

  /** Private and closed feeds are left out. */
  async among(feeds: number[]): Promise<UnusedFeed[]> {
    const tiesByFeed = await this.checkedTies(feeds);
    return [...tiesByFeed].flatMap(([feed, ties]) =>
      ties.some(({ state }) => state === 'open') ? (unusedFeed(feed, ties) ?? []) : [],
    );
  }

  /** Commits the erasure of those of `found` that are `selected`, and that nobody has begun to use. Gives their numbers. */
  async close(cause: Cause, found: UnusedFeed[], selected: Selection): Promise<number[]> {
    const select = async (unused: UnusedFeed[]): Promise<number[]> => {
      const answers = await Promise.all(unused.map(async (each) => selected(each)));
      return unused.filter((_, index) => answers[index]).map(({ feed }) => feed);
    };
    const selectAgain = async (feeds: number[]): Promise<number[]> => select(await this.among(feeds));
    return this.commands.execute(new CloseFeeds(cause, await select(found), selectAgain));
  }

  /** Erases every closed feed, also those that a crash left. */
  async eraseClosed(cause: Cause): Promise<void> {
    const closed = await this.ties.feedsWhere({ state: 'closed' });
    while (closed.length > 0) {
      const feeds = closed.splice(0, ERASED_AT_ONCE);
      await this.commands.execute(new EraseThreads(cause, feeds));
      await this.commands.execute(new EraseFeeds(cause, feeds));
    }
  }

  /** The feeds that a user uses, and the unused ones that they left last. */
  async feedsChargedTo(user: string): Promise<number[]> {
    const used = await this.ties.feedsWhere({ user, state: { $ne: 'unsubscribed' } });
    const former = await this.ties.feedsWhere({ user, state: 'unsubscribed' });
    if (former.length === 0) return used;
    const kept = await this.queries.execute(new SelectUsedFeeds(former.map((feed) => ({ user, feed }))));
    // A feed with a subscriber is not unused, so its other ties, which may be thousands, need no check.
    const subscribed = new Set(await this.ties.feedsWhere({ state: 'subscribed', feed: { $in: former } }));
    const unsubscribed = await this.checkedTies(former.filter((feed) => !subscribed.has(feed)));
    const leftLast = [...unsubscribed].flatMap(([feed, ties]) => (unusedFeed(feed, ties)?.leftBy === user ? feed : []));
    return used.concat(
      kept.map(({ feed }) => feed),
      leftLast,
    );
  }

  private async checkedTies(feeds: number[]): Promise<Map<number, CheckedTie[]>> {
    const byFeed = new Map<number, CheckedTie[]>();
    if (feeds.length === 0) return byFeed;
    const ties = await this.ties.where({ feed: { $in: feeds } });
    const users = [...new Set(ties.flatMap(({ user }) => user ?? []))];
    const existing = new Set((await this.queries.execute(new GetUsers(users))).map((user) => user?.id));
    const former = ties.flatMap(({ user, feed, state }) => (user && state === 'unsubscribed' ? { user, feed } : []));
    const keeping = new Set(
      (await this.queries.execute(new SelectUsedFeeds(former))).map(({ user, feed }) => `${user}:${feed}`),
    );
    for (const { _id, feed, user, state, since, position } of ties) {
      const inUse = ['subscribed', 'written', 'posted'].includes(state) || keeping.has(_id);
      const tie = { user, state, since, position, inUse, accountErased: user !== null && !existing.has(user) };
      if (!byFeed.get(feed)?.push(tie)) byFeed.set(feed, [tie]);
    }
    return byFeed;
  }
}
