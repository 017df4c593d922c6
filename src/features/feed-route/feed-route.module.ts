import { Module } from '@nestjs/common';
import { FeedRouteController } from './feed-route.controller.js';

@Module({ controllers: [FeedRouteController] })
export class FeedRouteModule {}
