import { Module } from '@nestjs/common';
import { AdminController } from './admin/admin.controller.js';
import { TasksController } from './admin/tasks.controller.js';
import { Consumers } from './projections/consumers.js';
import { HealthController } from './monitoring/health.controller.js';
import { Jobs } from './admin/jobs.js';
import { LogBrowser } from './admin/log-browser.js';
import { MetricsController } from './monitoring/metrics.controller.js';
import { OperatorActions } from './admin/operator-actions.js';
import { ProjectionsController } from './projections/projections.controller.js';
import { Verifier } from './projections/verifier.js';
import { PruneController } from './admin/prune.controller.js';
import { UsersController } from './admin/users.controller.js';
import { VisibilityController } from './admin/visibility.controller.js';

@Module({
  controllers: [
    HealthController,
    ProjectionsController,
    AdminController,
    UsersController,
    VisibilityController,
    PruneController,
    MetricsController,
    TasksController,
  ],
  providers: [Consumers, Verifier, LogBrowser, Jobs, OperatorActions],
})
export class OperationsModule {}
