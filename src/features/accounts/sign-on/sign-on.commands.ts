import { randomBytes } from 'node:crypto';
import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Settings } from '../../../platform/config/settings.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import type { Caller } from '../../../platform/http/access.js';
import { Conflict, Invalid } from '../../../platform/primitives/problems.js';
import { newCredentials, type Token } from '../account/account.contract.js';
import { accountStream } from '../account/account.events.js';
import { accountAggregate, linkSignOn, unlinkSignOn } from '../account/account.js';
import { AccountsModel } from '../account/account.projection.js';
import { LogIn } from '../logins/login.commands.js';
import { Registration } from '../sign-up/registration.js';
import { RegisterUser } from '../sign-up/sign-up.commands.js';
import type { Identity } from './identity-provider.js';

/** What a person gave for the account that their first sign-on makes. */
export interface NewAccount {
  username?: string;
  invitation?: string;
}

/** Logs in to the account that is linked to the identity, and makes one if there is none. A name never selects an account. */
export class SignOn extends Command<Token> {
  constructor(
    readonly cause: Cause,
    readonly identity: Identity,
    readonly newAccount: NewAccount,
  ) {
    super();
  }
}

@CommandHandler(SignOn)
export class SignOnHandler implements ICommandHandler<SignOn> {
  constructor(
    private readonly accounts: AccountsModel,
    private readonly registration: Registration,
    private readonly commands: CommandBus,
    private readonly settings: Settings,
  ) {}

  async execute(command: SignOn): Promise<Token> {
    const { subject } = command.identity;
    const user = (await this.accounts.linkedTo(subject)) ?? (await this.register(command));
    return this.commands.execute(new LogIn(command.cause, { user, subject }));
  }

  private async register({ cause, identity, newAccount }: SignOn): Promise<string> {
    const isAdmitted = this.settings.OIDC_SIGN_UP && newAccount.invitation === undefined;
    const invitation = isAdmitted ? undefined : await this.registration.admit(cause, newAccount.invitation, false);
    const { data: username } = newCredentials.shape.username.safeParse(newAccount.username ?? identity.name);
    if (!username) throw new Invalid('The provider gave no usable name. Type a username, and sign on again.');
    // Nobody knows this password. The user can set one once signed in.
    const password = randomBytes(32).toString('base64');
    try {
      return (await this.commands.execute(new RegisterUser(cause, username, password, invitation, identity.subject)))
        .id;
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      throw new Conflict(
        `The name ${username} is taken. If that account is yours, sign in with its password and link single sign-on in ` +
          'its settings. Otherwise type another username, and sign on again.',
      );
    }
  }
}

/** `login` is the caller's own. A null `subject` removes the link. */
export class LinkSignOn extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly login: string,
    readonly subject: string | null,
  ) {
    super();
  }
}

@CommandHandler(LinkSignOn)
export class LinkSignOnHandler implements ICommandHandler<LinkSignOn> {
  constructor(
    private readonly accounts: AccountsModel,
    private readonly aggregates: Aggregates,
  ) {}

  async execute({ caller, login, subject }: LinkSignOn): Promise<void> {
    const user = caller.actor;
    if (subject !== null && ((await this.accounts.linkedTo(subject)) ?? user) !== user)
      throw new Conflict('That identity is already linked to another account.');
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      subject === null ? unlinkSignOn(account, login, user) : linkSignOn(account, login, user, subject),
    );
  }
}
