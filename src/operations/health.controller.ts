import { Controller } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { EventLog } from '../event-log/event-log.js';
import { LogTail } from '../event-log/log-tail.js';
import { Route } from '../http/route.js';
import { Unavailable } from '../kernel/problems.js';
import { Mongo } from '../mongo/mongo.js';
import { Projector } from '../projections/projector.js';

const health = z.object({ status: z.literal('ok') });
type Health = z.infer<typeof health>;

@ApiTags('Health')
@Controller()
export class HealthController {
  /** What the log held at start. Until the projections have it, queries would only wait. */
  private readonly startedAt: number;

  constructor(
    private readonly log: EventLog,
    private readonly mongo: Mongo,
    private readonly projector: Projector,
    tail: LogTail,
  ) {
    this.startedAt = tail.position;
  }

  @Route('GET /health/live', { summary: 'Whether the process runs', access: 'anyone', returns: health })
  live(): Health {
    return { status: 'ok' };
  }

  @Route('GET /health/ready', {
    summary: 'Whether both databases answer and the read models have caught up',
    access: 'anyone',
    returns: health,
  })
  async ready(): Promise<Health> {
    const [log, mongo] = await Promise.allSettled([
      this.log.head(),
      this.mongo.database.command({ ping: 1 }, { timeoutMS: 2000 }),
    ]);
    const behind = this.projector.all.filter(
      ({ consumer, applied, checkpoint }) =>
        consumer.role === 'projection' && applied.value < this.startedAt && !checkpoint?.live.stuck,
    );
    const faults = [
      ...(log.status === 'rejected' ? ['The event log (EventStoreDB) cannot be reached.'] : []),
      ...(mongo.status === 'rejected' ? ['MongoDB cannot be reached.'] : []),
      ...(behind.length > 0
        ? [`Read models are catching up: ${behind.map(({ consumer }) => consumer.name).join(', ')}.`]
        : []),
    ];
    if (faults.length > 0) throw new Unavailable(faults.join(' '));
    return { status: 'ok' };
  }
}
