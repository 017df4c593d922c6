import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import { PreferencesModel } from './preference.projection.js';
import { EntryTasksModel } from './entry-task.projection.js';
import { EntryTasks } from './entry-tasks.js';
import * as commands from './full-text.commands.js';
import { FullTextController } from './full-text.controller.js';
import { EntryResultsSaga, FullTextSaga } from './full-text.saga.js';
import * as sagaCommands from './saga.commands.js';

@Module({
  controllers: [FullTextController],
  providers: [
    PreferencesModel,
    EntryTasksModel,
    EntryTasks,
    FullTextSaga,
    EntryResultsSaga,
    ...handlersIn(commands, sagaCommands),
  ],
})
export class FullTextModule {}
