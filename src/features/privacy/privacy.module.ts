import { Module } from '@nestjs/common';
import { Eraser } from './eraser.js';
import { EraseAccountHandler } from './erasure.commands.js';
import { ExportAccountHandler } from './export.queries.js';
import { HoldingsModel } from './stream-ownership.projection.js';
import { PrivacyController } from './privacy.controller.js';
import { Sweeper } from './sweeper.js';
import { Traces } from './erasure-cleanup.js';

@Module({
  controllers: [PrivacyController],
  providers: [HoldingsModel, Eraser, Traces, Sweeper, EraseAccountHandler, ExportAccountHandler],
})
export class PrivacyModule {}
