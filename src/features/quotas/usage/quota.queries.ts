import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import type { Storage } from '../../accounts/account/storage.contract.js';
import { GetQuota, SelectUsersWithRoom } from '../../accounts/account/storage.queries.js';
import { Quotas } from './quotas.js';
import { StorageMeter } from './storage-meter.js';

const MEASURED_AT_ONCE = 4;

/** An account that has just been erased has a quota of 0. */
export class GetStorage extends Query<Storage> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(GetStorage)
export class GetStorageHandler implements IQueryHandler<GetStorage> {
  private readonly limit = pLimit(MEASURED_AT_ONCE);

  constructor(
    private readonly meter: StorageMeter,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user }: GetStorage): Promise<Storage> {
    const storedBytes = await this.limit(() => this.meter.bytesOf(user));
    return { storedBytes, quotaBytes: (await this.queries.execute(new GetQuota(user))) ?? 0 };
  }
}

@QueryHandler(SelectUsersWithRoom)
export class SelectUsersWithRoomHandler implements IQueryHandler<SelectUsersWithRoom> {
  constructor(private readonly quotas: Quotas) {}

  async execute({ users }: SelectUsersWithRoom): Promise<string[]> {
    const answers = await pLimit(MEASURED_AT_ONCE).map(users, (user) => this.quotas.hasRoom(user));
    return users.filter((_, index) => answers[index]);
  }
}
