import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { Conflict, Forbidden, Unavailable } from '../../../platform/primitives/problems.js';
import type { User } from '../account/account.contract.js';
import { type AccountErased, type AccountEvent, accountStream, usernameStream } from '../account/account.events.js';
import { accountAggregate } from '../account/account.js';
import { hashPassword } from '../account/secrets.js';
import { claimUsername, releaseUsername, usernameAggregate } from '../account/username.js';
import { invitationUsed, Registration } from './registration.js';

/** `invitation` is the stream that `Registration.admit` gave. `subject` is the identity of a single sign-on. */
export class RegisterUser extends Command<User> {
  constructor(
    readonly cause: Cause,
    readonly username: string,
    readonly password: string,
    readonly invitation?: string,
    readonly subject?: string,
  ) {
    super();
  }
}

@CommandHandler(RegisterUser)
export class RegisterUserHandler implements ICommandHandler<RegisterUser> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly erasures: Erasures,
    private readonly registration: Registration,
  ) {}

  async execute({ cause, username, password, invitation, subject }: RegisterUser): Promise<User> {
    const user = randomId('u');
    const claim = usernameStream(username);
    // A trial run of the claim, so that a name that is already taken writes nothing.
    await this.aggregates.read(usernameAggregate, claim, (name) => claimUsername(name, user));
    const data = { user, username, passwordHash: await hashPassword(password) };
    if (invitation) await this.registration.reserve(cause, invitation, { user, claim });
    const events: AccountEvent[] = [{ type: 'UserRegistered', data }];
    if (subject) events.push({ type: 'SignOnLinked', data: { user, subject, atSignUp: true } });
    await this.aggregates.create(accountAggregate, accountStream(user), cause, events);
    try {
      await this.aggregates.decide(usernameAggregate, claim, cause, (name) => {
        if (!(user in name.signUps)) return claimUsername(name, user);
        throw invitation ? invitationUsed(invitation) : new Unavailable('The sign-up took too long.');
      });
    } catch (error) {
      if (error instanceof Conflict || error instanceof Forbidden) await this.erasures.begin(cause, signUpErased(user));
      throw error;
    }
    return { id: user, username };
  }
}

/** Frees a name, if this user still has it. `claim` is the name's stream. */
export class ReleaseUsername extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly claim: string,
  ) {
    super();
  }
}

@CommandHandler(ReleaseUsername)
export class ReleaseUsernameHandler implements ICommandHandler<ReleaseUsername> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, user, claim }: ReleaseUsername): Promise<void> {
    await this.aggregates.decide(usernameAggregate, claim, cause, (name) => releaseUsername(name, user));
  }
}

/** Erases a sign-up that never got its name. One that the log shows to have it is left alone. */
export class EraseUnclaimedAccount extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly claim: string,
  ) {
    super();
  }
}

@CommandHandler(EraseUnclaimedAccount)
export class EraseUnclaimedAccountHandler implements ICommandHandler<EraseUnclaimedAccount> {
  constructor(
    private readonly registration: Registration,
    private readonly erasures: Erasures,
  ) {}

  async execute({ cause, user, claim }: EraseUnclaimedAccount): Promise<void> {
    if (await this.registration.cancel(cause, { user, claim })) await this.erasures.begin(cause, signUpErased(user));
  }
}

function signUpErased(user: string): AccountErased {
  return { type: 'AccountErased', data: { user, streams: [accountStream(user)] } };
}
