import { isDeepStrictEqual } from 'node:util';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { Settings } from '../../../../platform/config/settings.js';
import { woken } from '../../../../platform/jobs/leased.js';
import type { Hub } from '../../feed/feed.contract.js';
import { PollRows } from '../schedule/poll-rows.js';
import type { PollRow } from '../schedule/poll-state.js';
import { RelyOnHub, SetHubs } from './hub.commands.js';

/** Has a feed subscribed at its hub while it names one and has a subscriber. Without `PUBLIC_URL` no hub could call back. */
@Injectable()
export class HubTracker implements OnApplicationBootstrap {
  constructor(
    private readonly polls: PollRows,
    private readonly commands: CommandBus,
    private readonly settings: Settings,
  ) {}

  /** `PUBLIC_URL` may have been set until this start. */
  async onApplicationBootstrap(): Promise<void> {
    if (this.settings.PUBLIC_URL || !this.settings.ROLES.includes('worker')) return;
    const { $min, $set } = woken(Date.now());
    await this.polls.rows.updateMany({ pushedUntil: { $gt: 0 } }, { $min, $set: { ...$set, pushedUntil: 0 } });
  }

  /** `before` is the feed's row as the poll found it. A poll that discovers entries shows that the hub has missed them. */
  async afterPoll(before: PollRow, hub: Hub | null, discovered: number): Promise<void> {
    if (!this.settings.PUBLIC_URL || !(hub ?? before.state.hub)) return;
    const feed = before._id;
    if (before.pushedUntil && (discovered > 0 || !isDeepStrictEqual(hub, before.state.hub)))
      await this.commands.execute(new RelyOnHub(feed, 0));
    const [row] = await this.polls.subscribers([feed]);
    if (row?.watchers.length) await this.commands.execute(new SetHubs([{ feed, hub }]));
  }

  async afterSubscriberChanges(feeds: number[]): Promise<void> {
    if (!this.settings.PUBLIC_URL) return;
    const filter = { _id: { $in: feeds }, 'state.hub': { $type: 'object' } } as const;
    const rows = await this.polls.rows.find(filter, { watchers: { $slice: 1 } }).lean();
    const hubs = rows.map(({ _id: feed, watchers, state }) => ({ feed, hub: watchers.length > 0 ? state.hub : null }));
    await Promise.all(hubs.flatMap(({ feed, hub }) => (hub ? [] : this.commands.execute(new RelyOnHub(feed, 0)))));
    await this.commands.execute(new SetHubs(hubs));
  }
}
