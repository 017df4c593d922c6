import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import { StorageSweeper } from './storage-sweeper.js';
import { StoredBytesModel } from './stored-bytes/stored-bytes.projection.js';
import { FeedTiesModel } from './unused-feeds/feed-tie.projection.js';
import * as unusedFeedCommands from './unused-feeds/unused-feed.commands.js';
import { UnusedFeeds } from './unused-feeds/unused-feeds.js';
import * as quotaCommands from './usage/quota.commands.js';
import * as quotaQueries from './usage/quota.queries.js';
import { Quotas } from './usage/quotas.js';
import { StorageMeter } from './usage/storage-meter.js';
import { StorageController } from './usage/storage.controller.js';

@Module({
  controllers: [StorageController],
  providers: [
    FeedTiesModel,
    StoredBytesModel,
    UnusedFeeds,
    StorageMeter,
    Quotas,
    StorageSweeper,
    ...handlersIn(unusedFeedCommands, quotaCommands, quotaQueries),
  ],
})
export class QuotasModule {}
