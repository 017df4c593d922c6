import { Controller, Query, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Settings } from '../../../platform/config/settings.js';
import { By, type Caller, causeOf, Login, loginOf } from '../../../platform/http/access.js';
import { decodeToken, encodeToken, text } from '../../../platform/http/fields.js';
import { publicUrl } from '../../../platform/http/origin.js';
import { RateLimits } from '../../../platform/http/rate-limits.js';
import { Route } from '../../../platform/http/route.js';
import { MINUTE_MS } from '../../../platform/primitives/durations.js';
import { Forbidden, Problem, Unauthorised } from '../../../platform/primitives/problems.js';
import { GetPrincipal, PASSWORDS_FROM_ADDRESS } from '../authentication/authentication.queries.js';
import { HttpOnlyCookie, sessionCookie, sessionToken } from '../authentication/cookies.js';
import { IdentityProvider } from './identity-provider.js';
import { LinkSignOn, type NewAccount, SignOn } from './sign-on.commands.js';

const ATTEMPT_MS = 10 * MINUTE_MS;
const newAccountQuery = z.object({ username: text(100).optional(), invitation: text(100).optional() });

/** `linking` is the session's token, since a browser does not send the session cookie when the provider sends it back. */
const attemptSchema = newAccountQuery.extend({
  handshake: z.record(z.string(), z.unknown()),
  linking: z.string().optional(),
});
type Attempt = z.infer<typeof attemptSchema>;
const attemptCookie = new HttpOnlyCookie('feedlog_sign_on', 'lax');

/** The addresses that a browser passes through for single sign-on. They are no part of the API. */
@ApiExcludeController()
@Controller()
export class SignOnController {
  constructor(
    private readonly provider: IdentityProvider,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly settings: Settings,
    private readonly limits: RateLimits,
  ) {}

  @Route('GET /session/sign-on', { summary: 'Go to the provider', access: 'public', status: 303 })
  start(@Query({ schema: newAccountQuery }) newAccount: NewAccount, @Res() reply: FastifyReply): Promise<void> {
    return this.redirect(reply, () => this.begin(reply, newAccount));
  }

  @Route('POST /session/sign-on/link', { summary: "Give the provider's address", status: 200 })
  async link(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ url: string }> {
    const linking = sessionToken(this.settings, request);
    if (!linking) throw new Forbidden('Single sign-on is linked in a browser that is signed in.');
    return { url: await this.begin(reply, { linking }) };
  }

  @Route('DELETE /session/sign-on/link', { summary: 'Stop signing in through the provider' })
  unlink(@By() caller: Caller, @Login() login: string): Promise<void> {
    return this.commands.execute(new LinkSignOn(caller, login, null));
  }

  @Route('GET /session/sign-on/callback', { summary: 'Come back from the provider', access: 'public', status: 303 })
  callback(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    reply.header('set-cookie', attemptCookie.clearing(this.settings, request));
    return this.redirect(reply, async () => {
      await this.limits.take(PASSWORDS_FROM_ADDRESS, request.ip);
      const cookie = attemptCookie.read(this.settings, request);
      if (!cookie) throw new Unauthorised('The sign-on took over 10 minutes, or began at another address. Try again.');
      await this.finish(reply, decodeToken('Cookie', attemptSchema, cookie));
      return this.address(request, '');
    });
  }

  private async begin(reply: FastifyReply, attempt: Omit<Attempt, 'handshake'>): Promise<string> {
    const { request } = reply;
    const { url, handshake } = await this.provider.begin(this.callbackAddress(request));
    const value = encodeToken({ ...attempt, handshake });
    reply.header('set-cookie', attemptCookie.setting(this.settings, request, value, new Date(Date.now() + ATTEMPT_MS)));
    return url;
  }

  private async finish(reply: FastifyReply, { handshake, linking, ...newAccount }: Attempt): Promise<void> {
    const { request } = reply;
    const callback = this.callbackAddress(request);
    const identity = await this.provider.finish(callback, new URL(request.url, callback).search, handshake);
    if (linking === undefined) {
      const { token, expiresAt } = await this.commands.execute(new SignOn(causeOf(request), identity, newAccount));
      reply.header('set-cookie', sessionCookie.setting(this.settings, request, token, new Date(expiresAt)));
      return;
    }
    request.user = await this.queries.execute(new GetPrincipal(linking));
    if (!request.user) throw new Unauthorised('The session ended before single sign-on was linked.');
    const caller = { ...causeOf(request), actor: request.user.id };
    await this.commands.execute(new LinkSignOn(caller, loginOf(request), identity.subject));
  }

  /** A person is looking at this answer, so a refusal is shown in the reader and not as JSON. */
  private async redirect(reply: FastifyReply, target: () => Promise<string>): Promise<void> {
    const url = await target().catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      return this.address(reply.request, `#/sign-in?error=${encodeURIComponent(error.message.toWellFormed())}`);
    });
    await reply.header('cache-control', 'no-store').redirect(url, 303);
  }

  private callbackAddress(request: FastifyRequest): string {
    return this.address(request, 'session/sign-on/callback');
  }

  private address(request: FastifyRequest, path: string): string {
    return `${publicUrl(this.settings, request)}/${path}`;
  }
}
