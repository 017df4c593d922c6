import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { RequireRoom, StoreIfRoom } from '../../accounts/account/storage.commands.js';
import { Quotas } from './quotas.js';

@CommandHandler(RequireRoom)
export class RequireRoomHandler implements ICommandHandler<RequireRoom> {
  constructor(private readonly quotas: Quotas) {}

  async execute({ users }: RequireRoom): Promise<void> {
    await this.quotas.requireRoom(users);
  }
}

@CommandHandler(StoreIfRoom)
export class StoreIfRoomHandler implements ICommandHandler<StoreIfRoom<unknown>> {
  constructor(private readonly quotas: Quotas) {}

  execute({ users, store }: StoreIfRoom<unknown>): Promise<unknown> {
    return this.quotas.storeIfRoom(users, store);
  }
}
