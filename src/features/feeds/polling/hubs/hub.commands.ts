import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { woken } from '../../../../platform/jobs/leased.js';
import type { Hub } from '../../feed/feed.contract.js';
import { PollRows } from '../schedule/poll-rows.js';

/** Sets until when a hub pushes a feed's entries, so that it is polled less. Zero brings back the usual schedule. */
export class RelyOnHub extends Command<void> {
  constructor(
    readonly feed: number,
    readonly until: number,
    /** A renewal does not bring back the reliance on a hub that has missed an entry. */
    readonly isRenewal = false,
  ) {
    super();
  }
}

@CommandHandler(RelyOnHub)
export class RelyOnHubHandler implements ICommandHandler<RelyOnHub> {
  constructor(private readonly polls: PollRows) {}

  async execute({ feed, until, isRenewal }: RelyOnHub): Promise<void> {
    const { $min, $set } = woken(Date.now());
    await this.polls.rows.updateOne(
      { _id: feed, pushedUntil: { $ne: until, ...(isRenewal && { $gt: 0 }) } },
      { $min, $set: { ...$set, pushedUntil: until } },
    );
  }
}

// The websub feature handles the commands below.

/** Says which hub each of these feeds should be subscribed at. Null ends a feed's subscription. */
export class SetHubs extends Command<void> {
  constructor(readonly hubs: { feed: number; hub: Hub | null }[]) {
    super();
  }
}

/** Drops what is stored about the hubs of erased feeds. */
export class ForgetHubs extends Command<void> {
  constructor(readonly feeds: number[]) {
    super();
  }
}
