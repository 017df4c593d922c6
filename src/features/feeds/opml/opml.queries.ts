import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Invalid } from '../../../platform/primitives/problems.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import type { readOpml } from './read-opml.js';

export type Opml = Exclude<ReturnType<typeof readOpml>, { unreadable: string }>;

const READ_OPML = { file: new URL('./read-opml.js', import.meta.url), name: 'readOpml', seconds: 20 };

/** Throws `Invalid` with the cause. */
export class ReadOpml extends Query<Opml> {
  constructor(
    readonly user: string,
    readonly file: Uint8Array,
  ) {
    super();
  }
}

@QueryHandler(ReadOpml)
export class ReadOpmlHandler implements IQueryHandler<ReadOpml> {
  constructor(private readonly workers: WorkerPool) {}

  async execute({ user, file }: ReadOpml): Promise<Opml> {
    const opml = await this.workers
      .run<typeof readOpml>({ ...READ_OPML, owner: user }, file)
      .catch((error: unknown) => {
        if (error instanceof TaskTooCostly) return { unreadable: error.message };
        throw error;
      });
    if ('unreadable' in opml) throw new Invalid(`body: ${opml.unreadable}`);
    return opml;
  }
}
