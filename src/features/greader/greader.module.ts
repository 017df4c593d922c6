import { Module } from '@nestjs/common';
import { ItemsController } from './items.controller.js';
import { SessionController } from './session.controller.js';
import { Streams } from './streams.js';
import { SubscriptionsController } from './subscriptions.controller.js';
import { TagsController } from './tags.controller.js';

@Module({
  controllers: [SessionController, SubscriptionsController, TagsController, ItemsController],
  providers: [Streams],
})
export class GreaderModule {}
