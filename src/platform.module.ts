import { type DynamicModule, Module, type OnApplicationShutdown } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { fetchSettings, Settings } from './platform/config/settings.js';
import { Aggregates } from './platform/event-log/aggregates/aggregates.js';
import { Erasures } from './platform/event-log/aggregates/erasures.js';
import { EventCodec } from './platform/event-log/event-codec.js';
import { EventLog } from './platform/event-log/event-log.js';
import { EventStore } from './platform/event-log/event-store.js';
import { LogIdentity } from './platform/event-log/log-identity.js';
import { LogTail } from './platform/event-log/log-tail.js';
import { Snapshots } from './platform/event-log/aggregates/snapshots.js';
import { Admission } from './platform/http/server/admission.js';
import { RateLimits } from './platform/http/rate-limits.js';
import { EnqueueJobsHandler, JobQueue } from './platform/jobs/job-queue.js';
import { Mongo } from './platform/mongo/mongo.js';
import { HostPauses } from './platform/host-pauses/host-pauses.js';
import { Outbound } from './platform/outbound/outbound.js';
import { Checkpoints } from './platform/projections/runner/checkpoints.js';
import { EraseStreamsHandler, ErasureSaga } from './platform/sagas/erasure.saga.js';
import { IngestThrottle } from './platform/projections/ingest-throttle.js';
import { Projector } from './platform/projections/runner/projector.js';
import { MongoPurge } from './platform/space/mongo-purge.js';
import { SpaceReclaimer } from './platform/space/space-reclaimer.js';
import { Tombstones } from './platform/space/tombstones.js';
import { WorkerPool } from './platform/workers/worker-pool.js';

/** What is opened before the application starts, and closed after it. */
export interface Resources {
  settings: Settings;
  log: EventLog;
  codec: EventCodec;
  identity: LogIdentity;
  mongo: Mongo;
}

/** The platform's services, which any feature may inject. */
@Module({})
export class PlatformModule implements OnApplicationShutdown {
  constructor(private readonly outbound: Outbound) {}

  static with({ settings, log, codec, identity, mongo }: Resources): DynamicModule {
    const outbound = {
      ...fetchSettings(settings),
      hostDelays: settings.RATE_LIMIT,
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
      IngestThrottle,
      JobQueue,
      HostPauses,
      Admission,
      RateLimits,
      WorkerPool,
      Tombstones,
    ];
    return {
      module: PlatformModule,
      global: true,
      imports: [CqrsModule.forRoot(), DiscoveryModule],
      providers: [...services, EnqueueJobsHandler, ErasureSaga, EraseStreamsHandler, SpaceReclaimer, MongoPurge],
      exports: [...services, DiscoveryModule],
    };
  }

  onApplicationShutdown(): void {
    this.outbound.close();
  }
}
