import { Module } from '@nestjs/common';
import { History } from '../http/history.js';
import { handlersIn } from '../kernel/providers.js';
import * as arrivalQueries from './arrival.queries.js';
import { AsOf } from './as-of.js';
import { CategoriesController } from './categories.controller.js';
import * as categoryCommands from './category.commands.js';
import { CategoriesModel } from './category.projection.js';
import { ChangesController } from './changes.controller.js';
import * as changesQueries from './changes.queries.js';
import { Cursors } from './changes/cursors.js';
import { EntriesController } from './entries.controller.js';
import * as entryQueries from './entry.queries.js';
import { HistoryController } from './history.controller.js';
import * as historyQueries from './history.queries.js';
import { FeedPast } from './history/feed-past.js';
import { ReaderIndexModel } from './history/reader-index.projection.js';
import { ReaderPast } from './history/reader-past.js';
import * as markCommands from './mark.commands.js';
import * as opmlCommands from './opml.commands.js';
import { PollingSaga } from './polling.saga.js';
import * as dataQueries from './reader-data.queries.js';
import { Readers } from './readers.js';
import * as savedPageCommands from './saved-page.commands.js';
import { Shelves } from './shelves.js';
import * as sourceCommands from './source.commands.js';
import * as sourceQueries from './source.queries.js';
import { SourcesController } from './sources.controller.js';
import * as unreadQueries from './unread.queries.js';
import { SubscriptionsModel } from './subscription.projection.js';

@Module({
  controllers: [CategoriesController, SourcesController, EntriesController, HistoryController, ChangesController],
  providers: [
    CategoriesModel,
    SubscriptionsModel,
    Readers,
    Shelves,
    AsOf,
    Cursors,
    PollingSaga,
    History,
    ReaderIndexModel,
    ReaderPast,
    FeedPast,
    ...handlersIn(categoryCommands, sourceCommands, opmlCommands, markCommands, savedPageCommands),
    ...handlersIn(sourceQueries, unreadQueries, entryQueries, arrivalQueries),
    ...handlersIn(changesQueries, historyQueries, dataQueries),
  ],
})
export class ReadingModule {}
