import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { HeldRevisions } from '../restless/held-revisions.js';
import { CurrentEnclosures } from '../enclosures/current-enclosures.js';
import { Icons } from '../icons/icons.js';
import type { PendingSource, PollResult } from '../feed/feed.contract.js';
import { HubTracker } from './hubs/hub-tracker.js';
import { ForgetHubs } from './hubs/hub.commands.js';
import { PollRows } from './schedule/poll-rows.js';
import type { SubscriberChange } from './schedule/subscriber-writes.js';
import { Scheduler } from './scheduler.js';
import { SelectUsersWithRoom } from '../../accounts/account/storage.queries.js';

export type { SubscriberChange };

export class RefreshFeed extends Command<PollResult> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly url: string,
    /** The caller's source if it is pending, since the poll's row may not list it yet. */
    readonly pending?: PendingSource,
  ) {
    super();
  }
}

@CommandHandler(RefreshFeed)
export class RefreshFeedHandler implements ICommandHandler<RefreshFeed> {
  constructor(private readonly scheduler: Scheduler) {}

  async execute({ cause, feed, url, pending }: RefreshFeed): Promise<PollResult> {
    const { outcome, discovered } = await this.scheduler.pollNow(cause, feed, url, { pending });
    return { outcome, discovered };
  }
}

/** Has the workers poll these feeds soon, due or not. */
export class RequestPolls extends Command<void> {
  constructor(
    readonly feeds: number[],
    readonly despiteCooldown = false,
  ) {
    super();
  }
}

@CommandHandler(RequestPolls)
export class RequestPollsHandler implements ICommandHandler<RequestPolls> {
  constructor(private readonly scheduler: Scheduler) {}

  execute({ feeds, despiteCooldown }: RequestPolls): Promise<void> {
    return this.scheduler.request(feeds, despiteCooldown);
  }
}

export class UpdateSubscribers extends Command<void> {
  constructor(readonly changes: SubscriberChange[]) {
    super();
  }
}

@CommandHandler(UpdateSubscribers)
export class UpdateSubscribersHandler implements ICommandHandler<UpdateSubscribers> {
  constructor(
    private readonly rows: PollRows,
    private readonly scheduler: Scheduler,
    private readonly hubs: HubTracker,
  ) {}

  async execute({ changes }: UpdateSubscribers): Promise<void> {
    await this.rows.updateSubscribers(changes);
    this.scheduler.wake();
    await this.hubs.afterSubscriberChanges(changes.map(({ feed }) => feed));
  }
}

/** Ends the polling that erased users and erased feeds had, and drops what was fetched for those feeds outside the log. */
export class ForgetPolls extends Command<void> {
  constructor(
    readonly users: string[],
    readonly feeds: number[],
  ) {
    super();
  }
}

@CommandHandler(ForgetPolls)
export class ForgetPollsHandler implements ICommandHandler<ForgetPolls> {
  constructor(
    private readonly rows: PollRows,
    private readonly enclosures: CurrentEnclosures,
    private readonly heldRevisions: HeldRevisions,
    private readonly icons: Icons,
    private readonly commands: CommandBus,
  ) {}

  async execute({ users, feeds }: ForgetPolls): Promise<void> {
    await Promise.all([
      this.rows.forget(users, feeds),
      this.enclosures.forget(feeds),
      this.heldRevisions.forget(feeds),
      this.icons.forget(feeds),
      this.commands.execute(new ForgetHubs(feeds)),
    ]);
  }
}

/** Resumes the polls that waited for a subscriber with room, where there now is one. */
export class ResumePolls extends Command<void> {}

@CommandHandler(ResumePolls)
export class ResumePollsHandler implements ICommandHandler<ResumePolls> {
  constructor(
    private readonly rows: PollRows,
    private readonly queries: QueryBus,
  ) {}

  async execute(): Promise<void> {
    const users = await this.queries.execute(new SelectUsersWithRoom(await this.rows.waitingForRoom()));
    if (users.length > 0) await this.rows.resume(users);
  }
}
