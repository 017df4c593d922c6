import { Module } from '@nestjs/common';
import { handlersIn } from '../kernel/providers.js';
import * as subjectCommands from './subject.commands.js';
import * as dataQueries from './task-data.queries.js';
import { TasksModel } from './task.projection.js';
import { Tasks } from './tasks.js';

@Module({ providers: [Tasks, TasksModel, ...handlersIn(subjectCommands, dataQueries)] })
export class ScrapingModule {}
