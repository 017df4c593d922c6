import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Settings } from '../../../platform/config/settings.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { OPERATOR } from '../../../platform/http/access.js';
import { Forbidden } from '../../../platform/primitives/problems.js';
import { cancelSignUp, usernameAggregate } from '../account/username.js';
import {
  FIRST_ACCOUNT_STREAM,
  invitationAggregate,
  type InvitationEvent,
  invitationStream,
  type SignUp,
} from './invitation.js';

const INVITATION_MS = 7 * 24 * 3600 * 1000;

function signUpRefused(reason: string): Forbidden {
  return new Forbidden(
    `${reason} Ask the operator for an invitation (\`feedlog users invite\`), and send its code as \`invitation\`. ` +
      "The operator can also sign you up with the operator's token, or set REGISTRATION=open.",
  );
}

export function invitationUsed(stream: string): Forbidden {
  return signUpRefused(
    stream === FIRST_ACCOUNT_STREAM ? 'Only the first account needs no invitation.' : 'invitation: has been used.',
  );
}

/** Decides who may sign up, and lets each invitation make one account. */
@Injectable()
export class Registration {
  private hadAccount = false;

  constructor(
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
    private readonly settings: Settings,
  ) {}

  async invite(cause: Cause): Promise<{ code: string; expiresAt: string }> {
    const code = randomBytes(16).toString('hex');
    const data = { expiresAt: new Date(Date.now() + INVITATION_MS).toISOString() };
    await this.aggregates.create(invitationAggregate, invitationStream(code), cause, [
      { type: 'InvitationIssued', data },
    ]);
    return { code, ...data };
  }

  /** Whether a sign-up needs no invitation now. */
  async isOpen(): Promise<boolean> {
    const { REGISTRATION } = this.settings;
    return REGISTRATION === 'open' || (REGISTRATION === 'first' && !(await this.hasHadAccount()));
  }

  /** The stream of the invitation that a sign-up must reserve, if it needs one. Throws if the caller may not sign up. */
  async admit({ actor }: Cause, code: string | undefined, fromOtherSite: boolean): Promise<string | undefined> {
    if (code !== undefined) return this.checkInvitation(invitationStream(code));
    const { REGISTRATION } = this.settings;
    if (actor === OPERATOR || REGISTRATION === 'open') return undefined;
    if (REGISTRATION === 'closed') throw signUpRefused('Sign-up is closed.');
    if (await this.hasHadAccount()) throw invitationUsed(FIRST_ACCOUNT_STREAM);
    if (fromOtherSite) throw signUpRefused('Origin: a page that is not at PUBLIC_URL cannot make the first account.');
    return FIRST_ACCOUNT_STREAM;
  }

  /**
   * A sign-up that holds the invitation may have failed, crashed or still be running. It is cancelled first, so that of
   * all who ever reserve an invitation, only the last can get an account.
   */
  async reserve(cause: Cause, stream: string, signUp: SignUp): Promise<void> {
    const earlier = await this.aggregates.read(invitationAggregate, stream, ({ reservedBy }) => reservedBy);
    if (earlier && !(await this.cancel(cause, earlier))) throw invitationUsed(stream);
    await this.aggregates.decide(invitationAggregate, stream, cause, ({ reservedBy }): InvitationEvent[] => {
      if (reservedBy?.user !== earlier?.user) throw invitationUsed(stream);
      return [{ type: 'InvitationReserved', data: signUp }];
    });
  }

  /** False if the sign-up has already succeeded. */
  async cancel(cause: Cause, { user, claim }: SignUp): Promise<boolean> {
    return (await this.aggregates.decide(usernameAggregate, claim, cause, (name) => cancelSignUp(name, user))).result;
  }

  private async checkInvitation(stream: string): Promise<string> {
    const { expiresAt, reservedBy: by } = await this.aggregates.read(invitationAggregate, stream, (state) => state);
    if (!expiresAt) throw signUpRefused('invitation: is not a code that this server issued.');
    if (by && (await this.aggregates.read(usernameAggregate, by.claim, ({ signUps }) => signUps[by.user])))
      throw invitationUsed(stream);
    if (Date.parse(expiresAt) <= Date.now()) throw signUpRefused(`invitation: expired at ${expiresAt}.`);
    return stream;
  }

  /** Looks for any `UsernameClaimed`, which stays after its account is erased. The first comes early in a log. */
  private async hasHadAccount(): Promise<boolean> {
    for (let after = 0; !this.hadAccount;) {
      const { events, position } = await this.store.readAll(after, new Set(['UsernameClaimed']));
      if (position === after) break;
      this.hadAccount ||= events.some(({ type }) => type === 'UsernameClaimed');
      after = position;
    }
    return this.hadAccount;
  }
}
