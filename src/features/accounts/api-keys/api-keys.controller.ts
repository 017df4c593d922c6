import { Body, Controller, Param, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller, Login } from '../../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery, paginate } from '../../../platform/http/fields.js';
import { Route } from '../../../platform/http/route.js';
import { CreateApiKey, RevokeApiKey } from './api-key.commands.js';
import {
  type ApiKeyBody,
  apiKeyBody,
  apiKeySchema,
  type ApiKeyView,
  type NewApiKey,
  newApiKeySchema,
} from './api-key.contract.js';
import { ListApiKeys } from './api-key.queries.js';

const description = "Takes a login token from `POST /token`, not an API key or a reader app's token.";

@ApiTags('Accounts')
@Controller()
export class ApiKeysController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /apikeys', {
    summary: 'Make a long-lived token',
    description,
    status: 201,
    returns: newApiKeySchema,
    refusals: { 409: 'The account has too many keys.' },
  })
  create(
    @By() caller: Caller,
    @Login() login: string,
    @Body({ schema: apiKeyBody }) body: ApiKeyBody,
  ): Promise<NewApiKey> {
    return this.commands.execute(new CreateApiKey(caller, login, body));
  }

  @Route('GET /apikeys', { summary: 'List API keys', returns: pageOf(apiKeySchema) })
  async list(@By() caller: Caller, @Query({ schema: pageQuery }) page: PageQuery): Promise<Page<ApiKeyView>> {
    return paginate(await this.queries.execute(new ListApiKeys(caller.actor)), (key) => key.createdAt + key.id, page);
  }

  @Route('DELETE /apikeys/:id', { summary: 'Revoke an API key', description, refusals: { 404: 'No such key.' } })
  revoke(@By() caller: Caller, @Login() login: string, @Param('id') id: string): Promise<void> {
    return this.commands.execute(new RevokeApiKey(caller, login, id));
  }
}
