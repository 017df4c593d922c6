import { CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { randomId } from '../../../platform/primitives/ids.js';
import type { PendingSource } from '../../feeds/feed/feed.contract.js';
import { StartSources } from '../../feeds/polling/start-sources.commands.js';
import { ReplaceFeed } from '../../feeds/registry/feed.commands.js';
import { Readers } from '../reader/readers.js';
import { startSource } from '../reader/subscription.decisions.js';
import { withoutRepeats } from './subscribing.js';

@CommandHandler(StartSources)
export class StartSourcesHandler implements ICommandHandler<StartSources> {
  constructor(
    private readonly readers: Readers,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  async execute({ cause, feed, sources, start: fetched }: StartSources): Promise<void> {
    const { readers, queries } = this;
    const common = fetched ?? (await this.commands.execute(new ReplaceFeed(cause, feed)));
    const startOne = async ({ user, source }: PendingSource): Promise<void> => {
      const start = fetched ? await withoutRepeats({ readers, queries }, { user, source }, fetched) : common;
      const change = { user, source, feed, start, newSource: randomId('s') };
      await readers.decideFor(user, cause, (reader) => startSource(reader, change));
    };
    await Promise.all(sources.map((pending) => startOne(pending).catch(unlessErased)));
  }
}
