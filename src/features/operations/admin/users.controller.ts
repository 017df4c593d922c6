import { Body, Controller, Param, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, pageOf, pageQuery } from '../../../platform/http/fields.js';
import { Route } from '../../../platform/http/route.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import type { ListedUser } from '../../accounts/account/account.contract.js';
import { GetProfile, GetUsers, ListUsers } from '../../accounts/account/account.queries.js';
import { SetQuota } from '../../accounts/account/storage.commands.js';
import {
  type ManagedUser,
  managedUserSchema,
  type UserChanges,
  userChangesBody,
} from '../../accounts/account/storage.contract.js';
import { GetActivity } from '../../accounts/authentication/activity.queries.js';
import { SetDisabled } from '../../accounts/logins/disabling.commands.js';
import { EraseAccount } from '../../privacy/erasure.commands.js';
import { GetStorage } from '../../quotas/usage/quota.queries.js';
import { pageBy } from './page-by.js';

const access = 'operator';
const refusals = { 404: 'There is no such user.' };
const usersQuery = pageQuery.extend({
  user: z.string().min(1).max(1000).optional().describe('Only the user with this id or name.'),
});

@ApiTags('Operations')
@Controller()
export class UsersController {
  constructor(
    private readonly queries: QueryBus,
    private readonly commands: CommandBus,
  ) {}

  @Route('GET /admin/users', { summary: 'List users, by name', access, returns: pageOf(managedUserSchema) })
  async list(@Query({ schema: usersQuery }) query: z.output<typeof usersQuery>): Promise<Page<ManagedUser>> {
    const { items, next } = await pageBy('username', z.string().default(''), query, (after, limit) =>
      this.queries.execute(new ListUsers(after, limit, query.user)),
    );
    return { items: await Promise.all(items.map((user) => this.describe(user))), next };
  }

  @Route('PUT /admin/users/:id', {
    summary: "Change a user's quota, or disable or enable the account",
    access,
    returns: managedUserSchema,
    refusals,
  })
  async change(
    @By() caller: Caller,
    @Param('id') id: string,
    @Body({ schema: userChangesBody }) { quotaBytes, disabled }: UserChanges,
  ): Promise<ManagedUser> {
    await this.requireUser(id);
    if (quotaBytes !== undefined) await this.commands.execute(new SetQuota(caller, id, quotaBytes));
    if (disabled !== undefined) await this.commands.execute(new SetDisabled(caller, id, disabled));
    return this.describe(await this.queries.execute(new GetProfile(id)));
  }

  @Route('DELETE /admin/users/:id', { summary: "Erase a user's account, for good", access, refusals })
  async erase(@By() caller: Caller, @Param('id') id: string): Promise<void> {
    await this.requireUser(id);
    await this.commands.execute(new EraseAccount(caller, id));
  }

  private async requireUser(id: string): Promise<void> {
    const [user] = await this.queries.execute(new GetUsers([id]));
    if (!user) throw new NotFound('id: there is no user with this id');
  }

  private async describe(user: ListedUser): Promise<ManagedUser> {
    const [storage, activity] = await Promise.all([
      this.queries.execute(new GetStorage(user.id)),
      this.queries.execute(new GetActivity(user.id)),
    ]);
    return { ...user, ...storage, ...activity };
  }
}
