import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import { FeedPruner } from './feed-pruner.js';
import { RetentionRuns } from './retention-runs.js';
import { RetentionSchedule } from './retention-schedule.js';
import * as commands from './retention.commands.js';
import * as queries from './retention.queries.js';
import { RetentionSaga } from './retention.saga.js';

@Module({ providers: [FeedPruner, RetentionRuns, RetentionSaga, RetentionSchedule, ...handlersIn(commands, queries)] })
export class RetentionModule {}
