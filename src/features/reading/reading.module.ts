import { Module } from '@nestjs/common';
import { History } from '../../platform/history/history.js';
import { handlersIn } from '../../platform/primitives/providers.js';
import * as arrivalQueries from './entries/arrival.queries.js';
import { AsOf } from './entries/as-of.js';
import { CategoriesController } from './sources/categories.controller.js';
import * as categoryCommands from './sources/category.commands.js';
import { CategoriesModel } from './subscriptions/category.projection.js';
import { ChangeNotices } from './changes/change-notices.js';
import { ChangeStreams } from './changes/change-streams.js';
import { ChangesController } from './changes/changes.controller.js';
import * as changesQueries from './changes/changes.queries.js';
import { Cursors } from './changes/cursors.js';
import { EntriesController } from './entries/entries.controller.js';
import * as entryQueries from './entries/entry.queries.js';
import { HistoryController } from './history/history.controller.js';
import * as historyQueries from './history/history.queries.js';
import { FeedHistory } from './history/feed-history.js';
import * as visibilityQueries from './history/visibility.queries.js';
import { PastFeeds } from './replay/past-feeds.js';
import { PastReaders } from './replay/past-readers.js';
import { ReaderIndexModel } from './replay/reader-index.projection.js';
import { ReaderHistory } from './history/reader-history.js';
import { EntrySelector } from './entries/entry-selector.js';
import * as labelCommands from './labels/label.commands.js';
import * as labelQueries from './labels/label.queries.js';
import { LabelsController } from './labels/labels.controller.js';
import * as markCommands from './marking/mark.commands.js';
import { MarkingController } from './marking/marking.controller.js';
import * as undoCommands from './marking/undo.commands.js';
import * as opmlCommands from './sources/opml.commands.js';
import { StartSourcesHandler } from './sources/start-sources.handler.js';
import { PollingSaga } from './sources/polling.saga.js';
import * as dataQueries from './export/reader-data.queries.js';
import { Readers } from './reader/readers.js';
import * as savedPageCommands from './entries/saved-page.commands.js';
import { SubscribedFeeds } from './subscriptions/subscribed-feeds.js';
import * as changeCommands from './sources/change-source.commands.js';
import * as sourceCommands from './sources/source.commands.js';
import * as confirmationCommands from './sources/source-confirmation.commands.js';
import * as sourceQueries from './sources/source.queries.js';
import { SourcesController } from './sources/sources.controller.js';
import { UnreadController } from './counts/unread.controller.js';
import * as unreadQueries from './counts/unread.queries.js';
import { SubscriptionsModel } from './subscriptions/subscription.projection.js';
import { EntryKeeper } from './keeping/entry-keeper.js';
import * as keepingQueries from './keeping/keeping.queries.js';
import * as ruleRunCommands from './rule-runs/rule-run.commands.js';
import * as ruleRunQueries from './rule-runs/rule-run.queries.js';
import { HeldEntries } from './subscriptions/held-entries.js';
import { RuleFeedsModel } from './subscriptions/rule-feed.projection.js';
import * as keyQueries from './importing/entry-keys.queries.js';
import * as keepCommands from './importing/keep-entries.commands.js';
import * as duplicateQueries from './duplicates/duplicate.queries.js';
import { StoryIndex } from './duplicates/story-index.js';

@Module({
  controllers: [
    CategoriesController,
    SourcesController,
    EntriesController,
    UnreadController,
    MarkingController,
    LabelsController,
    HistoryController,
    ChangesController,
  ],
  providers: [
    CategoriesModel,
    SubscriptionsModel,
    Readers,
    SubscribedFeeds,
    AsOf,
    Cursors,
    ChangeNotices,
    ChangeStreams,
    PollingSaga,
    StartSourcesHandler,
    History,
    ReaderIndexModel,
    PastReaders,
    PastFeeds,
    ReaderHistory,
    FeedHistory,
    EntryKeeper,
    EntrySelector,
    RuleFeedsModel,
    HeldEntries,
    StoryIndex,
    ...handlersIn(duplicateQueries),
    ...handlersIn(ruleRunCommands, ruleRunQueries),
    ...handlersIn(labelCommands, labelQueries, undoCommands),
    ...handlersIn(categoryCommands, sourceCommands, changeCommands, opmlCommands, markCommands, savedPageCommands),
    ...handlersIn(confirmationCommands, sourceQueries, unreadQueries, entryQueries, arrivalQueries, keepingQueries),
    ...handlersIn(changesQueries, historyQueries, visibilityQueries, dataQueries),
    ...handlersIn(keyQueries, keepCommands),
  ],
})
export class ReadingModule {}
