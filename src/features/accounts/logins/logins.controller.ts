import { Body, Controller, Req, UseGuards } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { By, type Caller, causeOf, Login, loginOf, OPERATOR } from '../../../platform/http/access.js';
import { RateLimits } from '../../../platform/http/rate-limits.js';
import { Route } from '../../../platform/http/route.js';
import type { StoredPassword } from '../account/account-directory.js';
import {
  type Credentials,
  givenCredentials,
  newCredentials,
  type Token,
  tokenSchema,
} from '../account/account.contract.js';
import { NEW_PASSWORDS } from '../account/secrets.js';
import { PasswordGuard } from '../authentication/password.guard.js';
import { LogIn, LogOut, ResetPassword } from './login.commands.js';

@ApiTags('Accounts')
@Controller()
export class LoginsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly limits: RateLimits,
  ) {}

  @Route('POST /token', {
    summary: 'Log in, for 30 days',
    access: 'public',
    returns: tokenSchema,
    refusals: { 401: 'The username or the password is wrong.', 403: 'The account is disabled.' },
  })
  @UseGuards(PasswordGuard)
  logIn(@Body({ schema: givenCredentials }) _body: Credentials, @Req() request: FastifyRequest): Promise<Token> {
    return this.commands.execute(new LogIn(causeOf(request), request.user as unknown as StoredPassword));
  }

  @Route('DELETE /token', { summary: 'Log out' })
  logOut(@By() caller: Caller, @Login() login: string): Promise<void> {
    return this.commands.execute(new LogOut(caller, login));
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
    const login = caller.actor === OPERATOR ? null : loginOf(request);
    if (login) await this.limits.take(NEW_PASSWORDS, request.ip);
    await this.commands.execute(new ResetPassword(caller, login, body.username, body.password));
  }
}
