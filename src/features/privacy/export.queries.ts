import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { GetProfile } from '../accounts/account/account.queries.js';
import { ExportComments } from '../comments/comment.queries.js';
import { ExportCrawls } from '../crawling/requests/crawl.queries.js';
import { ExportReading } from '../reading/export/reader-data.queries.js';
import { ExportRules, GetUserSettings } from '../rules/definitions/rule.queries.js';
import { ExportTasks } from '../scraping/requests/task-data.queries.js';
import { ExportEntryKeys, ListImports } from '../imports/import.queries.js';
import { ExportShares } from '../sharing/share.queries.js';
import { ListApiKeys } from '../accounts/api-keys/api-key.queries.js';

const CHUNK_CHARACTERS = 64 * 1024;

type Lists = Record<string, Iterable<object> | AsyncIterable<object>>;

/** One JSON document, which is read from the stores only as fast as it is taken. */
export class ExportAccount extends Query<Readable> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportAccount)
export class ExportAccountHandler implements IQueryHandler<ExportAccount> {
  constructor(private readonly queries: QueryBus) {}

  async execute({ user }: ExportAccount): Promise<Readable> {
    const profile = await this.queries.execute(new GetProfile(user));
    const settings = await this.queries.execute(new GetUserSettings(user));
    const lists = {
      apiKeys: await this.queries.execute(new ListApiKeys(user)),
      ...(await this.queries.execute(new ExportReading(user))),
      rules: await this.queries.execute(new ExportRules(user)),
      entryKeys: await this.queries.execute(new ExportEntryKeys(user)),
      comments: await this.queries.execute(new ExportComments(user, profile.username)),
      shares: await this.queries.execute(new ExportShares(user)),
      crawls: await this.queries.execute(new ExportCrawls(user)),
      imports: await this.queries.execute(new ListImports(user)),
      tasks: await this.queries.execute(new ExportTasks(user)),
    };
    return Readable.from(json({ exportedAt: new Date().toISOString(), profile, settings }, lists), {
      objectMode: false,
    });
  }
}

async function* json(fields: object, lists: Lists): AsyncGenerator<string> {
  let chunk = JSON.stringify(fields).slice(0, -1);
  for (const [name, items] of Object.entries(lists)) {
    chunk += `,\n"${name}":[`;
    let separator = '\n';
    for await (const item of items) {
      chunk += separator + JSON.stringify(item);
      separator = ',\n';
      if (chunk.length < CHUNK_CHARACTERS) continue;
      yield chunk;
      chunk = '';
      // The embedded log and the caches answer without a turn of the event loop, which other requests need.
      await nextTurn();
    }
    chunk += ']';
  }
  yield `${chunk}}\n`;
}
