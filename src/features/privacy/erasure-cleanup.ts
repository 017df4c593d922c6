import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ForgetKeyUsage } from '../accounts/api-keys/api-key.commands.js';
import { ForgetPolls } from '../feeds/polling/poll.commands.js';
import { JobQueue } from '../../platform/jobs/job-queue.js';
import { Projector } from '../../platform/projections/runner/projector.js';
import { ReadModel } from '../../platform/projections/read-models/read-model.js';
import type { StreamOwnership } from './stream-ownership.projection.js';

const PATIENCE_MS = 5000;

/** What MongoDB may keep of an erased account or feed, because it is no fold of the log or was written by a late saga. */
@Injectable()
export class ErasureCleanup {
  constructor(
    private readonly projector: Projector,
    private readonly jobs: JobQueue,
    private readonly commands: CommandBus,
  ) {}

  /** False if a consumer of the log is so far behind that it may yet write more. */
  async remove(erased: StreamOwnership[]): Promise<boolean> {
    const { projector } = this;
    const reached = await Promise.all(projector.all.map((each) => projector.reached(each, each.wanted, PATIENCE_MS)));
    const users = erased.flatMap(({ user }) => user ?? []);
    const feeds = erased.flatMap((ownership) => (ownership.kind === 'feed' ? ownership.feed : []));
    await this.commands.execute(new ForgetPolls(users, feeds));
    await this.commands.execute(new ForgetKeyUsage(users));
    // A job would otherwise stay until it falls due, or for ever if it is parked.
    await this.jobs.rows.deleteMany({ group: { $in: users } });
    // The stub of a removed document keeps its id, and `USER:FEED` tells what the user read.
    const stubs = { _id: { $in: users.map((user) => new RegExp(`^${user}:`)) }, gone: true };
    for (const [index, { consumer, generation }] of projector.all.entries()) {
      if (consumer instanceof ReadModel && reached[index])
        await consumer.generation(generation).collection.deleteMany(stubs as object);
    }
    return !reached.includes(false);
  }
}
