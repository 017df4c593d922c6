import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ReleaseUsername } from '../accounts/sign-up/sign-up.commands.js';
import { type AccountErased, accountStream } from '../accounts/account/account.events.js';
import { commentsErased } from '../comments/comment.events.js';
import { Erasures } from '../../platform/event-log/aggregates/erasures.js';
import type { Cause, Erasure } from '../../platform/event-log/event.js';
import { feedErased, feedStream } from '../feeds/feed/feed.events.js';
import { EraseStreams } from '../../platform/sagas/erasure.saga.js';
import { readerStream } from '../reading/reader/reader.events.js';
import { webhookSecretStream } from '../scraping/tasks/task.events.js';
import { type StreamOwnership, StreamOwnershipModel } from './stream-ownership.projection.js';

const STREAMS_AN_EVENT = 5000;

/** The streams that follow from a user's id. The others are found among the holdings. */
export function ownStreams(user: string): string[] {
  return [accountStream(user), readerStream(user), webhookSecretStream(user)];
}

/**
 * A stream that projections fold without looking back is barred before the event that tells them to drop it. In the other
 * order, a write that was under way would put back part of what they dropped. Every step here may be repeated.
 */
@Injectable()
export class Eraser {
  constructor(
    private readonly ownerships: StreamOwnershipModel,
    private readonly erasures: Erasures,
    private readonly commands: CommandBus,
  ) {}

  /** Erases all that a closed or erased account still holds. */
  async account(cause: Cause, user: string): Promise<void> {
    const held = await (await this.ownerships.model()).collection.find<StreamOwnership>({ user }).toArray();
    const streams = (kind: StreamOwnership['kind']): string[] =>
      held.flatMap((each) => (each.kind === kind ? each._id : []));
    for (const ownership of held) {
      if (ownership.kind === 'account' && ownership.claim)
        await this.commands.execute(new ReleaseUsername(cause, user, ownership.claim));
    }
    await this.commands.execute(new EraseStreams(ownStreams(user)));
    // A comment's place in its thread stays, so the event that erases it must not say whose it was.
    await this.erasures.begin({ ...cause, actor: null }, ...inEvents(streams('comment'), commentsErased));
    await this.feeds(
      cause,
      held.flatMap((ownership) => (ownership.kind === 'feed' ? ownership.feed : [])),
    );
    // The account's own stream comes last, since the event that names it marks the work as done.
    const erased = (some: string[]): AccountErased => ({ type: 'AccountErased', data: { user, streams: some } });
    await this.erasures.begin(cause, ...inEvents(streams('scraping'), erased), erased(ownStreams(user)));
  }

  async feeds(cause: Cause, feeds: number[]): Promise<void> {
    if (feeds.length === 0) return;
    await this.commands.execute(new EraseStreams(feeds.map(feedStream)));
    await this.erasures.begin(cause, ...feeds.map(feedErased));
  }
}

function inEvents(streams: string[], event: (streams: string[]) => Erasure): Erasure[] {
  return Array.from({ length: Math.ceil(streams.length / STREAMS_AN_EVENT) }, (_, index) =>
    event(streams.slice(index * STREAMS_AN_EVENT, (index + 1) * STREAMS_AN_EVENT)),
  );
}
