import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { RetentionRuns } from './retention-runs.js';
import type { PruneProgress } from './retention.contract.js';

export class GetPruneProgress extends Query<PruneProgress> {}

@QueryHandler(GetPruneProgress)
export class GetPruneProgressHandler implements IQueryHandler<GetPruneProgress> {
  constructor(private readonly runs: RetentionRuns) {}

  execute(): Promise<PruneProgress> {
    return Promise.resolve({ running: this.runs.progress });
  }
}
