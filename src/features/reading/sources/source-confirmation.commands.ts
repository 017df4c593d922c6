import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { ConfirmFeedUse } from '../../feeds/registry/closing.commands.js';
import { RegisterFeeds } from '../../feeds/registry/feed.commands.js';
import { readerStream, type SourceAdded } from '../reader/reader.events.js';
import { readerAggregate } from '../reader/reader.js';
import { Readers } from '../reader/readers.js';
import { moveSource } from '../reader/subscription.decisions.js';

export type AddedSource = Pick<SourceAdded['data'], 'user' | 'source' | 'feed' | 'url'>;

/**
 * Keeps the feeds of new sources from being erased as unused. A source whose feed was closed first is replaced by one on
 * a new feed for its address. Gives each source's id, or that of its replacement.
 */
export class ConfirmSources extends Command<string[]> {
  constructor(
    readonly cause: Cause,
    readonly sources: AddedSource[],
  ) {
    super();
  }
}

@CommandHandler(ConfirmSources)
export class ConfirmSourcesHandler implements ICommandHandler<ConfirmSources> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly readers: Readers,
    private readonly commands: CommandBus,
  ) {}

  async execute({ cause, sources }: ConfirmSources): Promise<string[]> {
    const feeds = sources.map(({ feed }) => feed);
    const closed = new Set(await this.commands.execute(new ConfirmFeedUse(cause, feeds)));
    return Promise.all(
      sources.map(async (added) => {
        const replacement = closed.has(added.feed) ? await this.replace(cause, added).catch(unlessErased) : undefined;
        return replacement ?? added.source;
      }),
    );
  }

  private async replace(cause: Cause, { user, source, feed, url }: AddedSource): Promise<string | undefined> {
    // The request and the saga may both get here, and must agree on the new id.
    const newSource = `s${sha256(source)}`.slice(0, source.length);
    // A replay meets sources that were deleted long before their feed was erased. Their address must not be stored again.
    if (await this.readers.read(user, ({ subscriptions }) => subscriptions.get(feed)?.source === source)) {
      const address = { url, credentials: null };
      const [start] = await this.commands.execute(new RegisterFeeds({ ...cause, actor: user }, [address]));
      await this.aggregates.decide(readerAggregate, readerStream(user), cause, (reader) =>
        start ? moveSource(reader, { user, source, feed, start, newSource }) : [],
      );
    }
    const moved = await this.readers.read(user, ({ subscriptions }) =>
      [...subscriptions.values()].find((each) => each.source === newSource),
    );
    if (!moved) return undefined;
    return (await this.execute(new ConfirmSources(cause, [{ user, source: newSource, feed: moved.feed, url }])))[0];
  }
}
