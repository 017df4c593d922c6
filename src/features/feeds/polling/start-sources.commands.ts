import { Command } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import type { PendingSource, SubscriptionStart } from '../feed/feed.contract.js';

/**
 * Ends the wait of the sources that a poll was made for. `start` is null if their address no longer leads to the feed.
 * The reading feature handles it, since it owns the readers' streams.
 */
export class StartSources extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly sources: PendingSource[],
    readonly start: SubscriptionStart | null,
  ) {
    super();
  }
}
