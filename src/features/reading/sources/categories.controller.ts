import { Body, Controller, Param, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery, positiveInt } from '../../../platform/http/fields.js';
import { Route } from '../../../platform/http/route.js';
import { CreateCategory, DeleteCategory, RenameCategory } from './category.commands.js';
import { type Category, categoryBody, categorySchema } from '../subscriptions/subscription.contract.js';
import { STALE_CURSOR } from './name-paging.js';
import { ListCategoriesByName } from './source.queries.js';
import { ListCategories } from '../counts/unread.queries.js';

const MISSING = { 404: 'No such category.' };
const TAKEN = { 409: 'Another category has this name, or the account has too many.' };

@ApiTags('Categories')
@Controller()
export class CategoriesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /category', { summary: 'Make a category', status: 201, returns: categorySchema, refusals: TAKEN })
  async create(@By() caller: Caller, @Body({ schema: categoryBody }) { name }: { name: string }): Promise<Category> {
    return { id: await this.commands.execute(new CreateCategory(caller, name)), name, unread: 0 };
  }

  @Route('GET /categories', {
    summary: 'List categories, by name',
    returns: pageOf(categorySchema),
    refusals: STALE_CURSOR,
  })
  list(@By() caller: Caller, @Query({ schema: pageQuery }) page: PageQuery): Promise<Page<Category>> {
    return this.queries.execute(new ListCategoriesByName(caller.actor, page));
  }

  @Route('PUT /category/:id', {
    summary: 'Rename a category',
    returns: categorySchema,
    refusals: { ...MISSING, ...TAKEN },
  })
  async rename(
    @By() caller: Caller,
    @Param('id', { schema: positiveInt }) id: number,
    @Body({ schema: categoryBody }) { name }: { name: string },
  ): Promise<Category> {
    const categories = await this.queries.execute(new ListCategories(caller.actor));
    await this.commands.execute(new RenameCategory(caller, id, name));
    return { id, name, unread: categories.find((each) => each.id === id)?.unread ?? 0 };
  }

  @Route('DELETE /category/:id', { summary: 'Delete a category; its sources stay', refusals: MISSING })
  delete(@By() caller: Caller, @Param('id', { schema: positiveInt }) id: number): Promise<void> {
    return this.commands.execute(new DeleteCategory(caller, id));
  }
}
