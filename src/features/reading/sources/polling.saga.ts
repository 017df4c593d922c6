import { Injectable } from '@nestjs/common';
import type { ICommand } from '@nestjs/cqrs';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { FeedErased } from '../../feeds/feed/feed.events.js';
import { ForgetPolls, type SubscriberChange, UpdateSubscribers } from '../../feeds/polling/poll.commands.js';
import { causedBy, type Recorded } from '../../../platform/event-log/event.js';
import { LogSaga } from '../../../platform/sagas/log-saga.js';
import type { SourceEvent } from '../reader/reader.events.js';
import { ConfirmSources } from './source-confirmation.commands.js';

type Handled = SourceEvent | AccountErased | FeedErased;

/** Has a feed polled for as long as it has a subscriber who has not paused it, and confirms new sources in case their request was cut short. */
@Injectable()
export class PollingSaga extends LogSaga<Handled> {
  readonly name = 'polling';
  readonly types = [
    'SourceAdded',
    'SourceStarted',
    'SourceChanged',
    'SourceRemoved',
    'AccountErased',
    'FeedErased',
  ] as const;

  /** An erasure must not overtake the subscriptions that it ends. */
  protected override partitionOf(): string {
    return this.name;
  }

  /** Erasures can go last, since what is erased never subscribes again. */
  protected commandsFor(events: Recorded<Handled>[]): ICommand[] {
    const changes: SubscriberChange[] = [];
    const erased = { users: [] as string[], feeds: [] as number[] };
    for (const event of events) {
      if (event.type === 'AccountErased') erased.users.push(event.data.user);
      else if (event.type === 'FeedErased') erased.feeds.push(event.data.feed);
      else changes.push(subscriberChangeOf(event));
    }
    const added = events.filter((event) => event.type === 'SourceAdded');
    return [
      ...(added[0]
        ? [
            new ConfirmSources(
              causedBy(added[0]),
              added.map(({ data }) => data),
            ),
          ]
        : []),
      ...(changes.length > 0 ? [new UpdateSubscribers(changes)] : []),
      ...(changes.length < events.length ? [new ForgetPolls(erased.users, erased.feeds)] : []),
    ];
  }
}

function subscriberChangeOf({ type, data }: SourceEvent): SubscriberChange {
  const { user, feed, source } = data;
  if (type === 'SourceRemoved' || data.stopped) return { user, feed, subscribed: false };
  const start = type !== 'SourceChanged' && { url: data.url, pendingSource: data.pending && source };
  return { user, feed, subscribed: true, pollMinutes: data.pollMinutes, ...start };
}
