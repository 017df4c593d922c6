import { Module } from '@nestjs/common';
import { handlersIn } from '../kernel/providers.js';
import { AsOf } from './as-of.js';
import { CategoriesController } from './categories.controller.js';
import * as categoryCommands from './category.commands.js';
import { CategoriesModel } from './category.projection.js';
import { EntriesController } from './entries.controller.js';
import * as entryQueries from './entry.queries.js';
import * as markCommands from './mark.commands.js';
import * as opmlCommands from './opml.commands.js';
import { PollingSaga } from './polling.saga.js';
import { Readers } from './readers.js';
import { Shelves } from './shelves.js';
import * as sourceCommands from './source.commands.js';
import * as sourceQueries from './source.queries.js';
import { SourcesController } from './sources.controller.js';
import { SubscriptionsModel } from './subscription.projection.js';

@Module({
  controllers: [CategoriesController, SourcesController, EntriesController],
  providers: [
    CategoriesModel,
    SubscriptionsModel,
    Readers,
    Shelves,
    AsOf,
    PollingSaga,
    ...handlersIn(categoryCommands, sourceCommands, opmlCommands, markCommands, sourceQueries, entryQueries),
  ],
})
export class ReadingModule {}
