import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import type { AccountClosed, AccountErased, AccountEvent, UsernameEvent } from './account.events.js';
import { type Account, evolveAccount } from './account.js';

type Handled = AccountEvent | Extract<UsernameEvent, { type: 'UsernameClaimed' }> | AccountClosed | AccountErased;

export interface AccountDoc extends Account {
  _id: string;
  /** False for a sign-up that has not got its name, which no answer shows. */
  claimed: boolean;
}

@Injectable()
export class AccountsModel extends CachedReadModel<AccountDoc, Handled> {
  readonly name = 'accounts';
  override readonly version = 2;
  override readonly oldestReadableVersion = 2;
  readonly types = [
    'UserRegistered',
    'UsernameClaimed',
    'PasswordReset',
    'LoggedIn',
    'LoggedOut',
    'ApiKeyCreated',
    'ApiKeyRevoked',
    'QuotaSet',
    'AccountDisabled',
    'AccountEnabled',
    'SignOnLinked',
    'SignOnUnlinked',
    'AccountClosed',
    'AccountErased',
  ] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected readonly schema = new Schema<AccountDoc>({
    _id: String,
    username: String,
    passwordRevision: Number,
    createdAt: String,
    claimed: Boolean,
    logins: Array,
    apiKeys: Array,
    quotaBytes: Number,
    disabled: Boolean,
    signOn: Object,
  });

  /** The account that this single sign-on identity logs in to. */
  async linkedTo(subject: string): Promise<string | undefined> {
    const model = await this.model();
    const linked = await model.findOne({ claimed: true, 'signOn.subject': subject }, '_id').sort('createdAt').lean();
    return linked?._id;
  }

  protected idsOf({ data }: Handled): string[] {
    return [data.user];
  }

  protected evolve(doc: AccountDoc | undefined, event: Recorded<Handled>, _id: string): AccountDoc | undefined {
    if (event.type === 'AccountClosed' || event.type === 'AccountErased') return undefined;
    if (event.type === 'UsernameClaimed') return doc && { ...doc, claimed: true };
    const account = evolveAccount(doc, event);
    return account && { ...account, _id, claimed: doc?.claimed ?? false };
  }

  protected sizeOf({ logins, apiKeys }: AccountDoc): number {
    return 300 + 200 * (logins.length + apiKeys.length);
  }
}
