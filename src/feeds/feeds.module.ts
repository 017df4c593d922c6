import { Module } from '@nestjs/common';
import { handlersIn } from '../kernel/providers.js';
import { EditsModel } from './edit.projection.js';
import { EntriesModel } from './entry.projection.js';
import { FeedFinder } from './feed-finder.js';
import * as pastQueries from './feed-past.queries.js';
import { FeedRegistry } from './feed-registry.js';
import * as feedCommands from './feed.commands.js';
import { FeedsModel } from './feed.projection.js';
import * as queries from './feed.queries.js';
import * as pollCommands from './poll.commands.js';
import { FeedFetcher } from './polling/feed-fetcher.js';
import { PollRows } from './polling/poll-rows.js';
import { Poller } from './polling/poller.js';
import { Scheduler } from './polling/scheduler.js';
import * as processingCommands from './processing.commands.js';

@Module({
  providers: [
    FeedsModel,
    EntriesModel,
    EditsModel,
    FeedRegistry,
    FeedFinder,
    FeedFetcher,
    PollRows,
    Poller,
    Scheduler,
    ...handlersIn(feedCommands, pollCommands, processingCommands, queries, pastQueries),
  ],
})
export class FeedsModule {}
