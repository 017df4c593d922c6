import type { Readable } from 'node:stream';
import { Body, Controller, Header, Ip } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { Route } from '../../platform/http/route.js';
import { EraseAccount } from './erasure.commands.js';
import { ExportAccount } from './export.queries.js';
import { erasureBody, exportSchema } from './privacy.contract.js';
import { GetProfile } from '../accounts/account/account.queries.js';
import { VerifyPassword } from '../accounts/authentication/authentication.queries.js';

const EXPORTS: RateLimit = { what: 'exports', perMinute: 10 };

@ApiTags('Accounts')
@Controller()
export class PrivacyController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly limits: RateLimits,
  ) {}

  @Route('GET /user/export', {
    summary: 'Get everything that the account holds',
    description: 'Without passwords, tokens or their hashes. A failure on the way cuts the connection.',
    returns: exportSchema,
  })
  @Header('content-type', 'application/json; charset=utf-8')
  @Header('cache-control', 'no-store')
  async export(@By() { actor }: Caller): Promise<Readable> {
    await this.limits.take(EXPORTS, actor);
    return this.queries.execute(new ExportAccount(actor));
  }

  @Route('DELETE /user', {
    summary: 'Erase the account, for good',
    description: 'It is in no answer from then on, and out of the log within a minute. The name is free at once.',
    refusals: { 401: 'The token or the password is wrong.' },
  })
  async erase(
    @By() caller: Caller,
    @Body({ schema: erasureBody }) { password }: { password: string },
    @Ip() address: string,
  ): Promise<void> {
    const { username } = await this.queries.execute(new GetProfile(caller.actor));
    await this.queries.execute(new VerifyPassword(username, password, address));
    await this.commands.execute(new EraseAccount(caller, caller.actor));
  }
}
