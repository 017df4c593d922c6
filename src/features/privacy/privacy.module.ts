import { Module } from '@nestjs/common';
import { Eraser } from './eraser.js';
import { EraseAccountHandler } from './erasure.commands.js';
import { ExportAccountHandler } from './export.queries.js';
import { StreamOwnershipModel } from './stream-ownership.projection.js';
import { PrivacyController } from './privacy.controller.js';
import { Sweeper } from './sweeper.js';
import { ErasureCleanup } from './erasure-cleanup.js';

@Module({
  controllers: [PrivacyController],
  providers: [StreamOwnershipModel, Eraser, ErasureCleanup, Sweeper, EraseAccountHandler, ExportAccountHandler],
})
export class PrivacyModule {}
