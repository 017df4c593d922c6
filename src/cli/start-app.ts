import 'reflect-metadata';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { AppModule } from '../app.module.js';
import type { Settings } from '../config/settings.js';
import { EVENT_KINDS } from '../event-kinds.js';
import { EventCodec } from '../event-log/event-codec.js';
import { EventStore } from '../event-log/event-store.js';
import { LogIdentity } from '../event-log/log-identity.js';
import { openLog } from '../event-log/open-log.js';
import { createApp } from '../http/create-app.js';
import { messageOf } from '../kernel/problems.js';
import { Mongo } from '../mongo/mongo.js';
import { checkDerivedData, dropDerivedData } from '../projections/derived-data.js';

/** Opens both databases, checks that they belong together, and starts to listen. */
export async function startApp(
  settings: Settings,
  mongoUri: string,
  afresh: boolean,
  defer: (close: () => unknown) => void,
): Promise<NestFastifyApplication> {
  const log = await openLog(settings);
  defer(() => log.close());
  const codec = new EventCodec(EVENT_KINDS);
  const identity = await LogIdentity.of(new EventStore(log, codec));

  const mongo = await Mongo.connect(mongoUri);
  defer(() => mongo.close());
  if (afresh) await dropDerivedData(mongo);
  await checkDerivedData(mongo, identity, () => log.head());

  const app = await createApp(AppModule.with({ settings, log, codec, identity, mongo }), settings);
  defer(() => app.close());
  await app.init();
  await app.listen(settings.PORT, settings.HOST).catch((cause: unknown) => {
    throw new Error(`Cannot listen at HOST ${settings.HOST} and PORT ${settings.PORT}: ${messageOf(cause)}`, { cause });
  });
  return app;
}
