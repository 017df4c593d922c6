import { Controller } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { Route } from '../../../platform/http/route.js';
import { messageOf, Unavailable } from '../../../platform/primitives/problems.js';
import { Mongo, MongoUnavailable } from '../../../platform/mongo/mongo.js';
import { Projector } from '../../../platform/projections/runner/projector.js';
import { EventLog } from '../../../platform/event-log/event-log.js';

const health = z.object({ status: z.literal('ok') });
type Health = z.infer<typeof health>;

@ApiTags('Health')
@Controller()
export class HealthController {
  /** What the log held at start. Until the projections have it, queries would only wait. */
  private readonly startedAt: number;

  constructor(
    private readonly mongo: Mongo,
    private readonly projector: Projector,
    private readonly tail: LogTail,
    private readonly log: EventLog,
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
    if (this.log.damage) throw this.log.damage;
    const unavailable = await this.unavailableDatabases();
    if (unavailable.length > 0) throw new Unavailable(unavailable.join(' '));
    const behind = this.projector.all.filter(
      ({ consumer, applied, checkpoint }) =>
        consumer.role === 'projection' && applied.value < this.startedAt && !checkpoint?.live.stuck,
    );
    const names = behind.map((each) => `${each.consumer.name} (${each.percentOf(this.startedAt)})`).join(', ');
    if (names) throw new Unavailable(`Read models are catching up, which takes a running worker: ${names}.`);
    return { status: 'ok' };
  }

  private async unavailableDatabases(): Promise<string[]> {
    const [log, mongo] = await Promise.allSettled([
      this.tail.catchUp(),
      this.mongo.database.command({ ping: 1 }, { timeoutMS: 2000 }),
    ]);
    return [
      ...(log.status === 'rejected' ? [messageOf(log.reason)] : []),
      ...(mongo.status === 'rejected' ? [new MongoUnavailable(mongo.reason).message] : []),
    ];
  }
}
