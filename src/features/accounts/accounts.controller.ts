import { Body, Controller, Param, Query, Req, UseGuards } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Settings } from '../../platform/config/settings.js';
import { By, type Caller, causeOf, OPERATOR } from '../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery, paginate } from '../../platform/http/fields.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { Route } from '../../platform/http/route.js';
import { Forbidden } from '../../platform/primitives/problems.js';
import { RegisterUser, ResetPassword } from './sign-up/sign-up.commands.js';
import {
  apiKeyName,
  apiKeySchema,
  type ApiKeyView,
  type Credentials,
  givenCredentials,
  type NewApiKey,
  newApiKeySchema,
  newCredentials,
  type Token,
  tokenSchema,
  type User,
  userSchema,
} from './account/account.contract.js';
import { ListApiKeys, type Verified } from './account/account.queries.js';
import { PasswordGuard } from './authentication/password.guard.js';
import { checkMayRegister } from './sign-up/registration.js';
import { CreateApiKey, LogIn, LogOut, RevokeApiKey } from './logins/login.commands.js';

const NEW_PASSWORDS: RateLimit = { what: 'sign-ups and password resets from one address', perMinute: 60 };

@ApiTags('Accounts')
@Controller()
export class AccountsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly settings: Settings,
    private readonly limits: RateLimits,
  ) {}

  @Route('POST /user', {
    summary: 'Sign up',
    access: 'public',
    status: 201,
    returns: userSchema,
    refusals: { 403: "`REGISTRATION` asks for the operator's token.", 409: 'The name is taken, ignoring case.' },
  })
  async signUp(@Req() request: FastifyRequest, @Body({ schema: newCredentials }) body: Credentials): Promise<User> {
    checkMayRegister(this.settings.REGISTRATION, request);
    await this.countNewPassword(request);
    return this.commands.execute(new RegisterUser(causeOf(request), body.username, body.password));
  }

  @Route('POST /token', {
    summary: 'Log in, for 30 days',
    access: 'public',
    returns: tokenSchema,
    refusals: { 401: 'The username or the password is wrong.' },
  })
  @UseGuards(PasswordGuard)
  logIn(@Body({ schema: givenCredentials }) _body: Credentials, @Req() request: FastifyRequest): Promise<Token> {
    return this.commands.execute(new LogIn(causeOf(request), request.user as unknown as Verified));
  }

  @Route('DELETE /token', { summary: 'Log out' })
  logOut(@By() caller: Caller, @Req() { user }: FastifyRequest): Promise<void> {
    if (!user?.login) throw new Forbidden('An API key does not log out: revoke it with DELETE /apikeys/{id}.');
    return this.commands.execute(new LogOut(caller, user.login));
  }

  @Route('POST /resetpassword', {
    summary: "Set a new password, and end the user's other logins and API keys",
    description: "Takes that user's login token or the operator's.",
    access: 'user or operator',
    refusals: { 404: 'The account is not one that this token may change.' },
  })
  async resetPassword(
    @By() caller: Caller,
    @Req() request: FastifyRequest,
    @Body({ schema: newCredentials }) body: Credentials,
  ): Promise<void> {
    await this.countNewPassword(request);
    await this.commands.execute(new ResetPassword(caller, request.user?.login, body.username, body.password));
  }

  @Route('POST /apikeys', {
    summary: 'Make a long-lived token',
    status: 201,
    returns: newApiKeySchema,
    refusals: { 409: 'The account has too many keys.' },
  })
  createApiKey(
    @By() caller: Caller,
    @Req() request: FastifyRequest,
    @Body({ schema: apiKeyName }) { name }: { name: string },
  ): Promise<NewApiKey> {
    return this.commands.execute(new CreateApiKey(caller, request.user?.tokenHash, name));
  }

  @Route('GET /apikeys', { summary: 'List API keys', returns: pageOf(apiKeySchema) })
  async listApiKeys(@By() caller: Caller, @Query({ schema: pageQuery }) page: PageQuery): Promise<Page<ApiKeyView>> {
    return paginate(await this.queries.execute(new ListApiKeys(caller.actor)), (key) => key.createdAt + key.id, page);
  }

  @Route('DELETE /apikeys/:id', { summary: 'Revoke an API key', refusals: { 404: 'No such key.' } })
  revokeApiKey(@By() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.commands.execute(new RevokeApiKey(caller, id));
  }

  private async countNewPassword({ user, ip }: FastifyRequest): Promise<void> {
    if (user?.id !== OPERATOR) await this.limits.take(NEW_PASSWORDS, ip);
  }
}
