import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { AppModule } from '../../app.module.js';
import { OperatorActions } from '../../features/operations/admin/operator-actions.js';
import { ownCause } from '../../platform/event-log/event.js';
import { OPERATOR } from '../../platform/http/access.js';
import { logger } from '../../platform/telemetry/logger.js';
import { type Settings, urlOf } from '../../platform/config/settings.js';
import { LogTail } from '../../platform/event-log/log-tail.js';
import { createApp } from '../../platform/http/server/create-app.js';
import { pause } from '../../platform/concurrency/wake-signal.js';
import { messageOf, Unavailable } from '../../platform/primitives/problems.js';
import { isOutage, MongoUnavailable } from '../../platform/mongo/mongo.js';
import { CleanupStack } from '../cleanup-stack.js';
import { openDatabases } from './open-databases.js';
import { cannotListen, WaitingServer } from './waiting-server.js';

const RETRY_MS = 500;
const REPORT_EVERY_MS = 10_000;

/** Starts to listen once both databases are up, however long that takes. Undefined if `stop` came first. */
export async function startApp(
  settings: Settings,
  mongoUri: string,
  afresh: boolean,
  cleanup: CleanupStack,
  stop: AbortController,
): Promise<NestFastifyApplication | undefined> {
  const waiting = new WaitingServer(settings);
  const attempt = new CleanupStack();
  cleanup.defer(() => waiting.close());
  cleanup.defer(() => attempt.close());

  for (let reportAt = 0; !stop.signal.aborted; await pause(RETRY_MS, stop.signal)) {
    try {
      const databases = await openDatabases(settings, mongoUri, afresh, attempt);
      const app = await createApp(AppModule.with(databases), settings);
      attempt.defer(() => app.close());
      await app.init();
      if (afresh) await app.get(OperatorActions).record({ ...ownCause(randomUUID()), actor: OPERATOR }, 'afresh');
      databases.guard(app.get(LogTail), (reason) => stop.abort(reason));
      waiting.close();
      await app.listen(waiting.port, settings.HOST).catch(cannotListen(settings));
      return app;
    } catch (error) {
      if (!isOutage(error)) throw error;
      // Closing an application whose start failed throws that failure again.
      await attempt.close().catch(() => undefined);
      const { message, cause } = error instanceof Unavailable ? error : new MongoUnavailable(error);
      await waiting.answer(message);
      if (Date.now() < reportAt) continue;
      reportAt = Date.now() + REPORT_EVERY_MS;
      logger.warn(`Waiting to start at ${urlOf(settings, waiting.port)}. ${message} ${cause ? messageOf(cause) : ''}`);
    }
  }
  return undefined;
}
