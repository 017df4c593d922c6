import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { type SavedPage, StoreSavedPage } from '../../feeds/entries/processing.commands.js';
import type { Caller } from '../../../platform/http/access.js';
import { between, includes } from '../../../platform/primitives/ranges.js';
import type { Reader } from '../reader/reader.js';
import { Readers } from '../reader/readers.js';
import type { Subscription } from '../reader/subscription.js';

function savedPagesOf({ subscriptions }: Reader): Subscription | undefined {
  return [...subscriptions.values()].find(({ saved }) => saved);
}

/** Gives the caller a bookmarked entry for an address, and its id. An address that they have saved keeps its entry. */
export class BookmarkPage extends Command<number> {
  constructor(
    readonly caller: Caller,
    readonly page: SavedPage,
  ) {
    super();
  }
}

@CommandHandler(BookmarkPage)
export class BookmarkPageHandler implements ICommandHandler<BookmarkPage> {
  constructor(
    private readonly readers: Readers,
    private readonly commands: CommandBus,
  ) {}

  async execute(command: BookmarkPage): Promise<number> {
    const { caller, page } = command;
    const known = await this.readers.read(caller.actor, (reader) => savedPagesOf(reader)?.feed);
    const entry = await this.commands.execute(new StoreSavedPage(caller, known, page));
    const { feed, seq } = splitEntryId(entry);
    // Meanwhile another request may have begun the feed, or let go of its last page, which has it erased.
    const { result: outdated } = await this.readers.decide(caller, (reader, user) => {
      const pages = savedPagesOf(reader);
      if (pages?.feed !== known) return { events: [], result: true };
      const data = { user, entries: { [feed]: between(seq, seq) }, saved: true } as const;
      return {
        events: includes(pages?.sets.bookmarked ?? [], seq) ? [] : [{ type: 'EntriesBookmarked', data }],
        result: false,
      };
    });
    return outdated ? this.execute(command) : entry;
  }
}
