import { Module } from '@nestjs/common';
import { Consumers } from './consumers.js';
import { HealthController } from './health.controller.js';
import { ProjectionsController } from './projections.controller.js';

@Module({
  controllers: [HealthController, ProjectionsController],
  providers: [Consumers],
})
export class OperationsModule {}
