import { Module } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { ItemsController } from './items.controller.js';
import { SessionController } from './session.controller.js';
import { Streams } from './streams.js';
import { SubscriptionsController } from './subscriptions.controller.js';
import { TagsController } from './tags.controller.js';
import { addRouteVariants } from './route-variants.js';

@Module({
  controllers: [SessionController, SubscriptionsController, TagsController, ItemsController],
  providers: [Streams],
})
export class GreaderModule {
  constructor({ httpAdapter }: HttpAdapterHost) {
    addRouteVariants(httpAdapter.getInstance());
  }
}
