import { Injectable } from '@nestjs/common';
import { statelessAggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause, Event, EventKinds } from '../../../platform/event-log/event.js';

type Action = 'rebuild' | 'cancel-rebuild' | 'retry' | 'retry-job' | 'afresh' | 'prune';

/** `targets` are names of projections or sagas, or ids of jobs. */
type OperatorActed = Event<'OperatorActed', { action: Action; targets: string[] }>;

export const operatorEvents: EventKinds<OperatorActed> = { OperatorActed: {} };

const actions = statelessAggregate<OperatorActed>();

/** Records the operator's actions that change only MongoDB, and so would otherwise leave no event. */
@Injectable()
export class OperatorActions {
  constructor(private readonly aggregates: Aggregates) {}

  async record(cause: Cause, action: Action, targets: string[] = []): Promise<void> {
    const event: OperatorActed = { type: 'OperatorActed', data: { action, targets } };
    await this.aggregates.decide(actions, 'operator-actions', cause, () => [event]);
  }
}
