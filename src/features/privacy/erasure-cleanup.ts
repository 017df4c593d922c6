import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { type mongo, Schema } from 'mongoose';
import { ForgetLastUse } from '../accounts/api-keys/api-key.commands.js';
import { ForgetPolls } from '../feeds/polling/poll.commands.js';
import { ForgetJobOwners } from '../scraping/requests/entry-task.commands.js';
import { MAX_WAIT_MS, Projector } from '../../platform/projections/runner/projector.js';
import { ReadModel } from '../../platform/projections/read-models/read-model.js';
import type { StreamOwnership } from './stream-ownership.projection.js';

/** Removes what no projection removes of an erased account or feed: jobs, polls and tombstones. */
@Injectable()
export class ErasureCleanup {
  constructor(
    private readonly projector: Projector,
    private readonly commands: CommandBus,
  ) {}

  /** False if a consumer of the log is so far behind that it may yet write more. */
  async remove(erased: StreamOwnership[]): Promise<boolean> {
    const { projector } = this;
    const reached = await Promise.all(projector.all.map((each) => projector.reached(each, each.wanted, MAX_WAIT_MS)));
    const users = erased.flatMap(({ user }) => user ?? []);
    const feeds = erased.flatMap((ownership) => (ownership.kind === 'feed' ? ownership.feed : []));
    await this.commands.execute(new ForgetPolls(users, feeds));
    await this.commands.execute(new ForgetLastUse(users));
    await this.commands.execute(new ForgetJobOwners(users));
    // The tombstone of a removed document keeps its id, and `USER:FEED` tells what the user read.
    const tombstones: mongo.Document = { _id: { $in: users.map((user) => new RegExp(`^${user}:`)) }, gone: true };
    for (const [index, { consumer, generation }] of projector.all.entries()) {
      if (!(consumer instanceof ReadModel) || !reached[index]) continue;
      const model = consumer.generation(generation);
      if (model.schema.path('_id') instanceof Schema.Types.String) await model.deleteMany(tombstones);
    }
    return !reached.includes(false);
  }
}
