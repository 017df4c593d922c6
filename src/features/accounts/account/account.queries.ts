import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Unauthorised } from '../../../platform/primitives/problems.js';
import { AccountDirectory } from './account-directory.js';
import type { ListedUser, User } from './account.contract.js';
import { AccountsModel } from './account.projection.js';

/** The users with these ids, each undefined if it is erased. */
export class GetUsers extends Query<(User | undefined)[]> {
  constructor(readonly ids: string[]) {
    super();
  }
}

@QueryHandler(GetUsers)
export class GetUsersHandler implements IQueryHandler<GetUsers> {
  constructor(private readonly accounts: AccountsModel) {}

  async execute({ ids }: GetUsers): Promise<(User | undefined)[]> {
    return (await this.accounts.findMany(ids)).map((doc) =>
      doc?.claimed ? { id: doc._id, username: doc.username } : undefined,
    );
  }
}

/** Whether the account exists and is not disabled. */
export class IsAccountActive extends Query<boolean> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(IsAccountActive)
export class IsAccountActiveHandler implements IQueryHandler<IsAccountActive> {
  constructor(private readonly accounts: AccountsModel) {}

  async execute({ user }: IsAccountActive): Promise<boolean> {
    const account = await this.accounts.find(user);
    return Boolean(account?.claimed && !account.disabled);
  }
}

/** For the operator: up to `limit` users whose names come after `after`, by name. `only` is one user's id or name. */
export class ListUsers extends Query<ListedUser[]> {
  constructor(
    readonly after: string,
    readonly limit: number,
    readonly only?: string,
  ) {
    super();
  }
}

@QueryHandler(ListUsers)
export class ListUsersHandler implements IQueryHandler<ListUsers> {
  constructor(
    private readonly accounts: AccountsModel,
    private readonly directory: AccountDirectory,
  ) {}

  async execute({ after, limit, only }: ListUsers): Promise<ListedUser[]> {
    const wanted =
      only === undefined
        ? {}
        : { _id: (await this.accounts.find(only))?._id ?? (await this.directory.userNamed(only)) };
    const model = await this.accounts.model();
    const docs = await model
      .find({ ...wanted, claimed: true, username: { $gt: after } }, 'username createdAt')
      .sort('username')
      .limit(limit)
      .lean();
    return docs.map(({ _id: id, username, createdAt }) => ({ id, username, createdAt }));
  }
}

/** The caller's own account. Throws `Unauthorised` if it was erased since the request began. */
export class GetProfile extends Query<ListedUser> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(GetProfile)
export class GetProfileHandler implements IQueryHandler<GetProfile> {
  constructor(private readonly accounts: AccountsModel) {}

  async execute({ user }: GetProfile): Promise<ListedUser> {
    const account = await this.accounts.find(user);
    if (!account) throw new Unauthorised('Authorization: the account has been erased.');
    return { id: user, username: account.username, createdAt: account.createdAt };
  }
}
