import { Body, Controller, Header, Req, Res, UseGuards } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Settings } from '../../../platform/config/settings.js';
import { causeOf } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { Forbidden } from '../../../platform/primitives/problems.js';
import type { StoredPassword } from '../account/account-directory.js';
import { type Credentials, givenCredentials } from '../account/account.contract.js';
import { isFromOwnPage, sessionCookie, sessionToken } from '../authentication/cookies.js';
import { PasswordGuard } from '../authentication/password.guard.js';
import { LogIn, LogOut } from '../logins/login.commands.js';
import { type Session, sessionSchema } from './session.contract.js';
import { GetSession } from './session.queries.js';

/** Logins for the web reader, whose token is in a cookie where scripts cannot read it. Other programs use `/token`. */
@ApiExcludeController()
@Controller()
export class SessionController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly settings: Settings,
  ) {}

  @Route('GET /session', {
    summary: 'Tell who is signed in, and how one can',
    access: 'public',
    returns: sessionSchema,
  })
  @Header('cache-control', 'no-store')
  show(@Req() { user }: FastifyRequest): Promise<Session> {
    return this.queries.execute(new GetSession(user?.id));
  }

  @Route('POST /session', { summary: 'Sign in, for 30 days', access: 'public', returns: sessionSchema })
  @UseGuards(PasswordGuard)
  async signIn(
    @Body({ schema: givenCredentials }) _body: Credentials,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    requireOwnPage(request);
    const checked = request.user as unknown as StoredPassword;
    const { token, expiresAt } = await this.commands.execute(new LogIn(causeOf(request), checked));
    reply.header('set-cookie', sessionCookie.setting(this.settings, request, token, new Date(expiresAt)));
    return this.queries.execute(new GetSession(checked.user));
  }

  @Route('DELETE /session', {
    summary: "End the login, and clear the cookie and the browser's cache",
    access: 'public',
  })
  async signOut(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    requireOwnPage(request);
    const { user } = request;
    if (user?.login && sessionToken(this.settings, request))
      await this.commands.execute(new LogOut({ ...causeOf(request), actor: user.id }, user.login));
    reply.headers({ 'set-cookie': sessionCookie.clearing(this.settings, request), 'clear-site-data': '"cache"' });
  }
}

/** Another site must not be able to sign a visitor in to an account of its choosing, or out. */
function requireOwnPage(request: FastifyRequest): void {
  if (!isFromOwnPage(request))
    throw new Forbidden('Feedlog-Client: this route is for the web reader. Other programs use POST /token.');
}
