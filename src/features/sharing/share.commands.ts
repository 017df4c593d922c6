import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { Aggregates } from '../../platform/event-log/aggregates/aggregates.js';
import type { Caller } from '../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { randomId } from '../../platform/primitives/ids.js';
import { RequireRoom } from '../accounts/account/storage.commands.js';
import { type ShareDefinition, sharesStream } from './share.events.js';
import { listQueryOf } from './share.queries.js';
import { createShare, newKey, revokeShare, sharesAggregate } from './shares.js';

const NEW_SHARES: RateLimit = { what: 'new shares', perMinute: 60 };

/** Gives the share's id. */
export class CreateShare extends Command<string> {
  constructor(
    readonly caller: Caller,
    readonly share: Omit<ShareDefinition, 'id' | 'key'>,
  ) {
    super();
  }
}

@CommandHandler(CreateShare)
export class CreateShareHandler implements ICommandHandler<CreateShare> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, share }: CreateShare): Promise<string> {
    const user = caller.actor;
    await this.limits.take(NEW_SHARES, user);
    await this.commands.execute(new RequireRoom([user]));
    // A trial run refuses what `GET /userfeeds` would, such as a source that is not the user's.
    await this.queries.execute(listQueryOf(user, { ...share, filters: { ...share.filters, limit: 1 } }));
    const created = { ...share, id: randomId('h'), key: newKey(user) };
    await this.aggregates.decide(sharesAggregate, sharesStream(user), caller, (shares) =>
      createShare(shares, user, created),
    );
    return created.id;
  }
}

export class RevokeShare extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly id: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeShare)
export class RevokeShareHandler implements ICommandHandler<RevokeShare> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ caller, id }: RevokeShare): Promise<void> {
    await this.aggregates.decide(sharesAggregate, sharesStream(caller.actor), caller, (shares) =>
      revokeShare(shares, caller.actor, id),
    );
  }
}
