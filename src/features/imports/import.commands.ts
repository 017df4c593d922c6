import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import type { Caller } from '../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { Outbound } from '../../platform/outbound/outbound.js';
import { FetchError } from '../../platform/outbound/requests/fetch-error.js';
import { Invalid, Unprocessable } from '../../platform/primitives/problems.js';
import { TaskTooCostly, WorkerPool } from '../../platform/workers/worker-pool.js';
import { RequireRoom } from '../accounts/account/storage.commands.js';
import { ReadOpml } from '../feeds/opml/opml.queries.js';
import { ImportOpml } from '../reading/sources/opml.commands.js';
import type { ImportResult } from '../reading/subscriptions/subscription.contract.js';
import { ArchiveImporter } from './applying/archive-importer.js';
import { UnreadableArchive } from './archive/archive.js';
import { fromOpml } from './archive/opml-settings.js';
import type { readFile } from './files/read-file.js';
import { ImportRunner } from './runs/import-runner.js';
import { type Login, ReaderClient } from './server/reader-client.js';

const OPML_IMPORTS: RateLimit = { what: 'OPML imports', perMinute: 20 };
const IMPORTS: RateLimit = { what: 'imports', perMinute: 20 };
const READ_FILE = { file: new URL('./files/read-file.js', import.meta.url), name: 'readFile', seconds: 60 };

/** Logs in while the caller waits, and gives the import's id. Throws `Unprocessable` with the cause. */
export class ImportFromServer extends Command<string> {
  constructor(
    readonly caller: Caller,
    readonly login: Login,
  ) {
    super();
  }
}

@CommandHandler(ImportFromServer)
export class ImportFromServerHandler implements ICommandHandler<ImportFromServer> {
  constructor(
    private readonly runner: ImportRunner,
    private readonly importer: ArchiveImporter,
    private readonly outbound: Outbound,
    private readonly commands: CommandBus,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, login }: ImportFromServer): Promise<string> {
    await this.commands.execute(new RequireRoom([caller.actor]));
    await this.limits.take(IMPORTS, caller.actor);
    const client = await ReaderClient.logIn(this.outbound, login).catch((error: unknown) => {
      throw error instanceof UnreadableArchive || error instanceof FetchError
        ? new Unprocessable(error.message)
        : error;
    });
    const { ServerDownload } = await import('./server/read-server.js');
    return this.runner.start(caller, client.host, (hold) =>
      Promise.resolve(async (run) => {
        const showProgress = (done: number, total: number): void => run.show('downloading', done, total);
        showProgress(0, 0);
        const download = new ServerDownload(client, { signal: run.signal, showProgress, hold });
        await this.importer.addAll(run, await download.run());
      }),
    );
  }
}

/** Reads the file while the caller waits, and gives the import's id. Throws `Invalid` with the cause. */
export class ImportFile extends Command<string> {
  constructor(
    readonly caller: Caller,
    readonly file: Uint8Array,
  ) {
    super();
  }
}

@CommandHandler(ImportFile)
export class ImportFileHandler implements ICommandHandler<ImportFile> {
  constructor(
    private readonly runner: ImportRunner,
    private readonly importer: ArchiveImporter,
    private readonly workers: WorkerPool,
    private readonly commands: CommandBus,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, file }: ImportFile): Promise<string> {
    await this.commands.execute(new RequireRoom([caller.actor]));
    await this.limits.take(IMPORTS, caller.actor);
    return this.runner.start(caller, 'file', async (hold) => {
      hold(file.length);
      const read = await this.workers
        .run<typeof readFile>({ ...READ_FILE, owner: caller.actor }, file)
        .catch((error: unknown) => {
          if (error instanceof TaskTooCostly) return { unreadable: error.message };
          throw error;
        });
      if ('unreadable' in read) throw new Invalid(`body: ${read.unreadable}`);
      hold(read.characters);
      return (run) => this.importer.addAll(run, read.archive);
    });
  }
}

@CommandHandler(ImportOpml)
export class ImportOpmlHandler implements ICommandHandler<ImportOpml> {
  constructor(
    private readonly importer: ArchiveImporter,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, file }: ImportOpml): Promise<ImportResult> {
    await this.commands.execute(new RequireRoom([caller.actor]));
    await this.limits.take(OPML_IMPORTS, caller.actor);
    return this.importer.addSources(caller, fromOpml(await this.queries.execute(new ReadOpml(caller.actor, file))));
  }
}
