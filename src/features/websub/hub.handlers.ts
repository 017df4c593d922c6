import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { ForgetHubs, SetHubs } from '../feeds/polling/hubs/hub.commands.js';
import { HubRequester } from './hub-requester.js';
import { HubSubscriptions } from './hub-subscriptions.js';

@CommandHandler(SetHubs)
export class SetHubsHandler implements ICommandHandler<SetHubs> {
  constructor(
    private readonly subscriptions: HubSubscriptions,
    private readonly requester: HubRequester,
  ) {}

  async execute({ hubs }: SetHubs): Promise<void> {
    await Promise.all(hubs.map(({ feed, hub }) => this.subscriptions.want(feed, hub)));
    if (hubs.length > 0) this.requester.wake();
  }
}

@CommandHandler(ForgetHubs)
export class ForgetHubsHandler implements ICommandHandler<ForgetHubs> {
  constructor(private readonly subscriptions: HubSubscriptions) {}

  async execute({ feeds }: ForgetHubs): Promise<void> {
    if (feeds.length > 0) await this.subscriptions.rows.deleteMany({ feed: { $in: feeds } });
  }
}
