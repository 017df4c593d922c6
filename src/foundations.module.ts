import { type DynamicModule, Module, type OnApplicationShutdown } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { Settings } from './config/settings.js';
import { USER_AGENT } from './config/version.js';
import { Aggregates } from './event-log/aggregates.js';
import { Erasures } from './event-log/erasures.js';
import { EventCodec } from './event-log/event-codec.js';
import { EventLog } from './event-log/event-log.js';
import { EventStore } from './event-log/event-store.js';
import { LogIdentity } from './event-log/log-identity.js';
import { LogTail } from './event-log/log-tail.js';
import { Snapshots } from './event-log/snapshots.js';
import { Admission } from './http/admission.js';
import { RateLimits } from './http/rate-limits.js';
import { EnqueueJobsHandler, JobQueue } from './jobs/job-queue.js';
import { Mongo } from './mongo/mongo.js';
import { Outbound } from './outbound/outbound.js';
import { Checkpoints } from './projections/checkpoints.js';
import { EraseStreamsHandler, ErasureSaga } from './projections/erasure.saga.js';
import { Pacer } from './projections/pacer.js';
import { Projector } from './projections/projector.js';
import { WorkerPool } from './workers/worker-pool.js';

/** What is opened before the application starts, and closed after it. */
export interface Resources {
  settings: Settings;
  log: EventLog;
  codec: EventCodec;
  identity: LogIdentity;
  mongo: Mongo;
}

/** What features stand on. Any of them may inject any of it. */
@Module({})
export class FoundationsModule implements OnApplicationShutdown {
  constructor(private readonly outbound: Outbound) {}

  static with({ settings, log, codec, identity, mongo }: Resources): DynamicModule {
    const outbound = {
      networks: settings.FETCH_NETWORKS,
      hostDelays: settings.RATE_LIMIT,
      userAgent: USER_AGENT,
    };
    const services = [
      { provide: Settings, useFactory: () => settings },
      { provide: EventLog, useFactory: () => log },
      { provide: EventCodec, useFactory: () => codec },
      { provide: LogIdentity, useFactory: () => identity },
      { provide: Mongo, useFactory: () => mongo },
      { provide: Outbound, useFactory: () => new Outbound(outbound) },
      {
        provide: LogTail,
        inject: [EventStore],
        useFactory: async (store: EventStore) => new LogTail(log, store, await log.head()),
      },
      EventStore,
      Snapshots,
      Aggregates,
      Erasures,
      Checkpoints,
      Projector,
      Pacer,
      JobQueue,
      Admission,
      RateLimits,
      WorkerPool,
    ];
    return {
      module: FoundationsModule,
      global: true,
      imports: [CqrsModule.forRoot(), DiscoveryModule],
      providers: [...services, EnqueueJobsHandler, ErasureSaga, EraseStreamsHandler],
      exports: [...services, DiscoveryModule],
    };
  }

  onApplicationShutdown(): void {
    this.outbound.close();
  }
}
