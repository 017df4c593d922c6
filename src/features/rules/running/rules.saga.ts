import { Injectable } from '@nestjs/common';
import type { ICommand } from '@nestjs/cqrs';
import { causedBy, type Recorded } from '../../../platform/event-log/event.js';
import { LogSaga } from '../../../platform/sagas/log-saga.js';
import type { EntryDiscovered } from '../../feeds/feed/feed.events.js';
import { isSourceStart, type RulesRan, type SourceStart } from '../../reading/reader/reader.events.js';
import type { RuleEvent } from '../definitions/rule.events.js';
import { QueueDeliveries } from './delivery.job.js';
import { QueueRuleRuns } from './rules.job.js';

type Handled = EntryDiscovered | SourceStart | RuleEvent | RulesRan;

/** Queues the jobs that run rules and call their webhooks. The log says what is left to do, so a replay repeats nothing. */
@Injectable()
export class RulesSaga extends LogSaga<Handled> {
  readonly name = 'rules';
  readonly types = [
    'EntryDiscovered',
    'SourceAdded',
    'SourceStarted',
    'RuleCreated',
    'RuleChanged',
    'RuleDeleted',
    'RuleSuspended',
    'UserSettingsChanged',
    'RulesRan',
  ] as const;
  /** A query that needs the rules runs them itself. */
  override readonly delaysBatches = true;

  /** A whole batch then costs one look-up, which is all that a server without rules pays. */
  protected override partitionOf(): string {
    return this.name;
  }

  protected commandsFor(events: Recorded<Handled>[]): ICommand[] {
    const [feeds, subscribers, authors] = [new Set<number>(), new Set<string>(), new Set<string>()];
    const commands: ICommand[] = [];
    for (const event of events) {
      if (event.type === 'EntryDiscovered') feeds.add(event.data.feed);
      else if (isSourceStart(event)) subscribers.add(event.data.user);
      else if (event.type !== 'RulesRan') authors.add(event.data.user);
      else if (event.data.deliveries) commands.push(new QueueDeliveries(event));
    }
    const last = events.findLast(({ type }) => type !== 'RulesRan');
    const changed = { feeds: [...feeds], subscribers: [...subscribers], authors: [...authors] };
    return last ? [new QueueRuleRuns(causedBy(last), changed), ...commands] : commands;
  }
}
