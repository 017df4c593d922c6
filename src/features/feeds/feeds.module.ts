import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import { EditsModel } from './entries/edit.projection.js';
import { EntriesModel } from './entries/entry.projection.js';
import * as closingCommands from './registry/closing.commands.js';
import { FeedFinder } from './registry/feed-finder.js';
import * as historyQueries from './feed/feed-history.queries.js';
import { FeedRegistry } from './registry/feed-registry.js';
import * as stateQueries from './registry/feed-state.queries.js';
import * as feedCommands from './registry/feed.commands.js';
import { FeedsModel } from './feed/feed.projection.js';
import * as queries from './feed/feed.queries.js';
import * as pollCommands from './polling/poll.commands.js';
import { FeedFetcher } from './polling/feed-fetcher.js';
import * as ingestCommands from './polling/ingest.commands.js';
import { PollRows } from './polling/schedule/poll-rows.js';
import { HubTracker } from './polling/hubs/hub-tracker.js';
import { RelyOnHubHandler } from './polling/hubs/hub.commands.js';
import { Poller } from './polling/poller.js';
import { Scheduler } from './polling/scheduler.js';
import * as processingCommands from './entries/processing.commands.js';
import * as pastEntryQueries from './past/past-entry.queries.js';
import * as entryQueries from './entries/entry.queries.js';
import * as opmlQueries from './opml/opml.queries.js';
import * as pollQueries from './polling/poll.queries.js';
import { TimelinesModel } from './timeline/timeline.projection.js';
import * as timelineQueries from './timeline/timeline.queries.js';
import { HeldRevisions } from './restless/held-revisions.js';
import { CurrentEnclosures } from './enclosures/current-enclosures.js';
import { IconFinder } from './icons/icon-finder.js';
import { IconKeys } from './icons/icon-keys.js';
import * as iconQueries from './icons/icon.queries.js';
import { IconsController } from './icons/icons.controller.js';
import { Icons } from './icons/icons.js';
import { OtherAddresses } from './polling/other-addresses.js';
import * as compactionCommands from './pruning/compaction.commands.js';
import * as pruneCommands from './pruning/prune.commands.js';
import { PrunesModel } from './pruning/prunes.projection.js';
import * as pruningQueries from './pruning/pruning.queries.js';
import { SparedEntries } from './pruning/spared-entries.js';
import { SparedEntriesModel } from './pruning/spared-entry.projection.js';
import * as entryTextQueries from './entries/entry-text.queries.js';
import * as importedCommands from './imported/imported.commands.js';

@Module({
  controllers: [IconsController],
  providers: [
    FeedsModel,
    TimelinesModel,
    EntriesModel,
    EditsModel,
    FeedRegistry,
    FeedFinder,
    FeedFetcher,
    PollRows,
    OtherAddresses,
    CurrentEnclosures,
    HeldRevisions,
    IconFinder,
    IconKeys,
    Icons,
    ...handlersIn(importedCommands),
    ...handlersIn(stateQueries),
    ...handlersIn(pastEntryQueries, iconQueries),
    HubTracker,
    RelyOnHubHandler,
    Poller,
    Scheduler,
    PrunesModel,
    SparedEntriesModel,
    SparedEntries,
    ...handlersIn(pruneCommands, compactionCommands, pruningQueries),
    ...handlersIn(entryTextQueries),
    ...handlersIn(feedCommands, pollCommands, processingCommands, pollQueries, entryQueries, opmlQueries),
    ...handlersIn(closingCommands, ingestCommands, queries, historyQueries, timelineQueries),
  ],
})
export class FeedsModule {}
