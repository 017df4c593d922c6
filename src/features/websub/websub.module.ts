import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import * as callbackCommands from './callback.commands.js';
import { Callbacks } from './callbacks.js';
import { HubRequester } from './hub-requester.js';
import { HubSubscriptions } from './hub-subscriptions.js';
import * as hubHandlers from './hub.handlers.js';
import { WebSubController } from './websub.controller.js';

@Module({
  controllers: [WebSubController],
  providers: [Callbacks, HubSubscriptions, HubRequester, ...handlersIn(callbackCommands, hubHandlers)],
})
export class WebSubModule {}
