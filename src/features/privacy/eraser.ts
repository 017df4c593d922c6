import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ReleaseUsername } from '../accounts/sign-up/sign-up.commands.js';
import { type AccountErased, accountStream } from '../accounts/account/account.events.js';
import { commentsErased, privateCommentsStream } from '../comments/comment.events.js';
import { Erasures } from '../../platform/event-log/aggregates/erasures.js';
import type { Cause, Erasure } from '../../platform/event-log/event.js';
import { EraseFeeds } from '../feeds/registry/closing.commands.js';
import { CloseOrphanedFeeds } from '../quotas/unused-feeds/unused-feed.commands.js';
import { logger } from '../../platform/telemetry/logger.js';
import { EraseStreams } from '../../platform/sagas/erasure.saga.js';
import { readerStream } from '../reading/reader/reader.events.js';
import { rulesStream } from '../rules/definitions/rule.events.js';
import { webhookSecretStream } from '../scraping/tasks/task.events.js';
import { importsStream } from '../imports/runs/import.events.js';
import { sharesStream } from '../sharing/share.events.js';
import { type StreamOwnership, StreamOwnershipModel } from './stream-ownership.projection.js';

const STREAMS_PER_EVENT = 5000;

/** The streams that are named after a user's id. `StreamOwnershipModel` lists the user's other streams. */
export function ownStreams(user: string): string[] {
  return [
    accountStream(user),
    readerStream(user),
    rulesStream(user),
    privateCommentsStream(user),
    sharesStream(user),
    importsStream(user),
    webhookSecretStream(user),
  ];
}

/**
 * Erases accounts. Their streams are closed to writes before the event that tells projections to drop
 * them, since a write in progress could otherwise bring back part of what was dropped. Every step is idempotent.
 */
@Injectable()
export class Eraser {
  constructor(
    private readonly ownerships: StreamOwnershipModel,
    private readonly erasures: Erasures,
    private readonly commands: CommandBus,
  ) {}

  /** Erases all that a closed or erased account still owns. */
  async account(cause: Cause, user: string): Promise<void> {
    const owned = await this.ownerships.where({ user });
    const streams = (kind: StreamOwnership['kind']): string[] =>
      owned.flatMap((each) => (each.kind === kind ? each._id : []));
    for (const ownership of owned) {
      if (ownership.kind === 'account' && ownership.claim)
        await this.commands.execute(new ReleaseUsername(cause, user, ownership.claim));
    }
    await this.commands.execute(new EraseStreams([...ownStreams(user), ...streams('crawl')]));
    // A stuck read model must not hold up the rest. Feeds that only this account ever used still go, as unclaimed ones.
    await this.commands
      .execute(new CloseOrphanedFeeds(cause, user))
      .catch((err: unknown) => logger.warn({ err, user }, 'The shared feeds of an erased account will go later'));
    // A comment's place in its thread stays, so the event that erases it must not say whose it was.
    await this.erasures.begin({ ...cause, actor: null }, ...splitIntoEvents(streams('comment'), commentsErased));
    const privateFeeds = owned.flatMap((ownership) => (ownership.kind === 'feed' ? ownership.feed : []));
    await this.commands.execute(new EraseFeeds(cause, privateFeeds));
    // The account's own stream comes last, since the event that names it marks the work as done.
    const erased = (some: string[]): AccountErased => ({ type: 'AccountErased', data: { user, streams: some } });
    await this.erasures.begin(
      cause,
      ...splitIntoEvents([...streams('scraping'), ...streams('crawl')], erased),
      erased(ownStreams(user)),
    );
  }
}

function splitIntoEvents(streams: string[], event: (streams: string[]) => Erasure): Erasure[] {
  return Array.from({ length: Math.ceil(streams.length / STREAMS_PER_EVENT) }, (_, index) =>
    event(streams.slice(index * STREAMS_PER_EVENT, (index + 1) * STREAMS_PER_EVENT)),
  );
}
