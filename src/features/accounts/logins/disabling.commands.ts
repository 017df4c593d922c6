import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { accountStream } from '../account/account.events.js';
import { accountAggregate, setDisabled } from '../account/account.js';

/** A disabled account keeps its data and its tokens, but none of them works until it is enabled again. */
export class SetDisabled extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly disabled: boolean,
  ) {
    super();
  }
}

@CommandHandler(SetDisabled)
export class SetDisabledHandler implements ICommandHandler<SetDisabled> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, user, disabled }: SetDisabled): Promise<void> {
    await this.aggregates.decide(accountAggregate, accountStream(user), cause, (account) =>
      setDisabled(account, user, disabled),
    );
  }
}
