import { Module } from '@nestjs/common';
import { AdminController } from './admin.controller.js';
import { ConsoleController } from './console.controller.js';
import { Consumers } from './consumers.js';
import { HealthController } from './health.controller.js';
import { Jobs } from './jobs.js';
import { LogBrowser } from './log-browser.js';
import { MetricsController } from './metrics.controller.js';
import { ProjectionsController } from './projections.controller.js';
import { Verifier } from './verifier.js';

@Module({
  controllers: [HealthController, ProjectionsController, AdminController, MetricsController, ConsoleController],
  providers: [Consumers, Verifier, LogBrowser, Jobs],
})
export class OperationsModule {}
