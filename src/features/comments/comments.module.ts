import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import * as commands from './comment.commands.js';
import { CommentsModel } from './comment.projection.js';
import * as queries from './comment.queries.js';
import { CommentsController } from './comments.controller.js';

@Module({
  controllers: [CommentsController],
  providers: [CommentsModel, ...handlersIn(commands, queries)],
})
export class CommentsModule {}
