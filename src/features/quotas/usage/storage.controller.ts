import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { type Storage, storageSchema } from '../../accounts/account/storage.contract.js';
import { GetStorage } from './quota.queries.js';

@ApiTags('Accounts')
@Controller()
export class StorageController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /user/storage', { summary: 'See how much the account stores, and its quota', returns: storageSchema })
  storage(@By() { actor }: Caller): Promise<Storage> {
    return this.queries.execute(new GetStorage(actor));
  }
}
