import { Controller, Query } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { type Page, pageOf } from '../../../platform/http/fields.js';
import { Route } from '../../../platform/http/route.js';
import { redactAddresses } from '../../../platform/primitives/redact.js';
import { GetUsers } from '../../accounts/account/account.queries.js';
import { ListAllTasks } from '../../scraping/requests/all-tasks.queries.js';
import { pageBy } from './page-by.js';
import { type ManagedTask, managedTaskSchema, type TasksQuery, tasksQuery } from './work.contract.js';

@ApiTags('Operations')
@Controller()
export class TasksController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /admin/tasks', {
    summary: "List all users' tasks, newest first",
    access: 'operator',
    returns: pageOf(managedTaskSchema),
  })
  async list(@Query({ schema: tasksQuery }) query: TasksQuery): Promise<Page<ManagedTask>> {
    const { items, next } = await pageBy('position', z.number().default(Number.MAX_VALUE), query, (before, limit) =>
      this.queries.execute(new ListAllTasks(query, before, limit)),
    );
    const users = await this.queries.execute(new GetUsers(items.map(({ user }) => user)));
    const tasks = items.map((task, index) =>
      managedTaskSchema.parse({ ...task, username: users[index]?.username ?? null }),
    );
    return { items: JSON.parse(redactAddresses(JSON.stringify(tasks))) as ManagedTask[], next };
  }
}
