import { Module } from '@nestjs/common';
import { handlersIn } from '../../platform/primitives/providers.js';
import * as commands from './share.commands.js';
import * as queries from './share.queries.js';
import { SharesController } from './shares.controller.js';
import { Validators } from './validators.js';

@Module({ controllers: [SharesController], providers: [Validators, ...handlersIn(commands, queries)] })
export class SharingModule {}
