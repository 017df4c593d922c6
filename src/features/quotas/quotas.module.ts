import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import { FeedTiesModel } from './unused-feeds/feed-tie.projection.js';
import { UnusedFeedSweeper } from './storage-sweeper.js';
import * as unusedFeedCommands from './unused-feeds/unused-feed.commands.js';
import { UnusedFeeds } from './unused-feeds/unused-feeds.js';
import { StoredBytesModel } from './stored-bytes/stored-bytes.projection.js';

@Module({
  providers: [FeedTiesModel, StoredBytesModel, UnusedFeeds, UnusedFeedSweeper, ...handlersIn(unusedFeedCommands)],
})
export class QuotasModule {}
