import { CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { StartSources } from '../../feeds/polling/start-sources.commands.js';
import { ReplaceFeed } from '../../feeds/registry/feed.commands.js';
import { readerStream } from '../reader/reader.events.js';
import { readerAggregate } from '../reader/reader.js';
import { startSource } from '../reader/subscription.decisions.js';

@CommandHandler(StartSources)
export class StartSourcesHandler implements ICommandHandler<StartSources> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly commands: CommandBus,
  ) {}

  async execute({ cause, feed, sources, ...command }: StartSources): Promise<void> {
    const start = command.start ?? (await this.commands.execute(new ReplaceFeed(cause, feed)));
    await Promise.all(
      sources.map(({ user, source }) => {
        const change = { user, source, feed, start, newSource: randomId('s') };
        return this.aggregates
          .decide(readerAggregate, readerStream(user), cause, (reader) => startSource(reader, change))
          .catch(unlessErased);
      }),
    );
  }
}
