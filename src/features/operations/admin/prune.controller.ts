import { Body, Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { Prune } from '../../retention/retention.commands.js';
import {
  type PruneBody,
  pruneBody,
  type Pruned,
  prunedSchema,
  type PruneProgress,
  pruneProgressSchema,
} from '../../retention/retention.contract.js';
import { GetPruneProgress } from '../../retention/retention.queries.js';
import { OperatorActions } from './operator-actions.js';

const access = 'operator';

@ApiTags('Operations')
@Controller()
export class PruneController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly actions: OperatorActions,
  ) {}

  @Route('POST /admin/prune', {
    summary: 'Erase unused feeds, and remove old entries',
    description: 'Answers once it is done. It goes on if the connection closes, and resumes after a crash.',
    access,
    returns: prunedSchema,
  })
  async prune(@By() caller: Caller, @Body({ schema: pruneBody }) body: PruneBody): Promise<Pruned> {
    if (!body.dryRun) await this.actions.record(caller, 'prune');
    return this.commands.execute(new Prune(caller, body));
  }

  @Route('GET /admin/prune', { summary: 'Show how far a prune has got', access, returns: pruneProgressSchema })
  progress(): Promise<PruneProgress> {
    return this.queries.execute(new GetPruneProgress());
  }
}
