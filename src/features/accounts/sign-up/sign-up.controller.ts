import { isIP } from 'node:net';
import { Body, Controller, Query, Req, Res } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ApiSecurity, ApiExcludeEndpoint, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Settings } from '../../../platform/config/settings.js';
import { causeOf, OPERATOR } from '../../../platform/http/access.js';
import { text } from '../../../platform/http/fields.js';
import { publicUrl } from '../../../platform/http/origin.js';
import { RateLimits } from '../../../platform/http/rate-limits.js';
import { Route } from '../../../platform/http/route.js';
import { newCredentials, type User, userSchema } from '../account/account.contract.js';
import { NEW_PASSWORDS } from '../account/secrets.js';
import { Registration } from './registration.js';
import { RegisterUser } from './sign-up.commands.js';
import { type Invitation, invitationSchema } from './invitation.contract.js';

const invited = z.object({ invitation: text(100).optional().describe('The code of an invitation.') });
const signUpBody = newCredentials.extend(invited.shape);

@ApiTags('Accounts')
@Controller()
export class SignUpController {
  constructor(
    private readonly commands: CommandBus,
    private readonly registration: Registration,
    private readonly settings: Settings,
    private readonly limits: RateLimits,
  ) {}

  // The token is optional. Without this, `/docs` would not send the operator's.
  @ApiSecurity({})
  @ApiSecurity('operator')
  @Route('POST /user', {
    summary: 'Sign up',
    access: 'public',
    status: 201,
    returns: userSchema,
    refusals: { 403: 'An invitation is needed, or is not valid.', 409: 'The name is taken, ignoring case.' },
  })
  async signUp(
    @Req() request: FastifyRequest,
    @Query({ schema: invited }) query: z.infer<typeof invited>,
    @Body({ schema: signUpBody }) { username, password, invitation = query.invitation }: z.infer<typeof signUpBody>,
  ): Promise<User> {
    const cause = causeOf(request);
    const invitationStream = await this.registration.admit(cause, invitation, this.isFromOtherSite(request));
    if (cause.actor !== OPERATOR) await this.limits.take(NEW_PASSWORDS, request.ip);
    return this.commands.execute(new RegisterUser(cause, username, password, invitationStream));
  }

  @Route('GET /user', { summary: "Open an invitation in the reader's sign-up form", access: 'public', status: 303 })
  @ApiExcludeEndpoint()
  openInvitation(
    @Query({ schema: invited.required() }) query: { invitation: string },
    @Res() reply: FastifyReply,
  ): void {
    reply.redirect(`./#/invitation/${encodeURIComponent(query.invitation)}`, 303);
  }

  @Route('POST /admin/invitations', {
    summary: 'Invite someone: the code is good for one sign-up, within 7 days',
    access: 'operator',
    status: 201,
    returns: invitationSchema,
  })
  async invite(@Req() request: FastifyRequest): Promise<Invitation> {
    const { code, expiresAt } = await this.registration.invite(causeOf(request));
    return { code, url: `${publicUrl(this.settings, request)}/user?invitation=${code}`, expiresAt };
  }

  /** An `Origin` that matches `Host` is not enough: another site can point its own name at this server's address. */
  private isFromOtherSite({ headers: { origin, host } }: FastifyRequest): boolean {
    if (origin === undefined || origin === URL.parse(this.settings.PUBLIC_URL ?? '')?.origin) return false;
    const page = URL.parse(origin);
    return !page || page.host !== host || !(page.hostname === 'localhost' || isIP(page.hostname.replace(/[[\]]/g, '')));
  }
}
