import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { lockDataDir } from '../../platform/config/data-dir.js';
import { noteLocalUrl } from '../../platform/config/local-url.js';
import { logger } from '../../platform/telemetry/logger.js';
import { operatorToken, operatorTokenFile } from '../../platform/config/operator-token.js';
import { readSettings, type Settings, urlOf } from '../../platform/config/settings.js';
import { findMongod } from '../../platform/mongo/server/mongod-binary.js';
import { startPrivateMongod } from '../../platform/mongo/server/private-mongod.js';
import { CleanupStack } from '../cleanup-stack.js';

const STOP_TIMEOUT_MS = 20_000;

/** Runs the server until SIGINT or SIGTERM, and then closes what it opened. */
export async function serve({ afresh = false }: { afresh?: boolean }): Promise<void> {
  // By default V8 lets a heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // With pretenuring, a bulk import or a filling cache makes V8 allocate later requests' objects in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Between two feeds no parser is alive. V8 would then collect its hidden classes, and compile the parsing code again.
  setFlagsFromString('--retain-maps-for-n-gc=100');
  let settings = readSettings();
  logger.level = settings.LOG_LEVEL;
  const exit = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => exit.abort(signal));

  while (!exit.signal.aborted) settings = { ...settings, PORT: await run(settings, afresh, exit.signal) };
  process.exit(0);
}

/** Runs the server until `exit` aborts, or until the private mongod loses its data. Gives the port that it used. */
async function run(settings: Settings, afresh: boolean, exit: AbortSignal): Promise<number> {
  const stop = new AbortController();
  const stopped = once(stop.signal, 'abort');
  exit.addEventListener('abort', () => stop.abort(exit.reason));
  const deadline = stopped.then(() => setTimeout(() => process.exit(1), STOP_TIMEOUT_MS).unref());

  const cleanup = new CleanupStack();
  try {
    const port = await start(settings, afresh, cleanup, stop);
    await stopped;
    if (stop.signal.reason instanceof Error) throw stop.signal.reason;
    logger.info(exit.aborted ? 'Stopping' : 'Restarting');
    return port;
  } finally {
    stop.abort();
    await cleanup.close();
    clearTimeout(await deadline);
  }
}

async function start(
  settings: Settings,
  afresh: boolean,
  cleanup: CleanupStack,
  stop: AbortController,
): Promise<number> {
  const lock = lockDataDir(settings.DATA_DIR);
  cleanup.defer(() => lock.release());
  operatorToken(settings);
  // The application's code loads while mongod starts. Any earlier, loading would hold up the steps that launch mongod.
  const uri = await mongoUri(settings, cleanup, stop, () => void import('./start-app.js').catch(() => undefined));
  const { startApp } = await import('./start-app.js');
  const app = await startApp(settings, uri, afresh, cleanup, stop);
  if (!app) return settings.PORT;

  const { port } = app.getHttpServer().address() as AddressInfo;
  cleanup.defer(noteLocalUrl(settings, port));
  announce(settings, urlOf(settings, port));
  return port;
}

function announce(settings: Settings, url: string): void {
  if (!settings.ROLES.includes('api'))
    return logger.info(`Feedlog's worker is running, with its health at ${url}/health/ready`);
  logger.info(`Feedlog is listening at ${url}, where you can read. The API's docs are at ${url}/docs`);
  logger.info(`The operator's console is at ${url}/console`);
  if (!settings.OPERATOR_TOKEN) logger.info(`The operator's token is in ${operatorTokenFile(settings)}`);
}

async function mongoUri(
  settings: Settings,
  cleanup: CleanupStack,
  stop: AbortController,
  onSpawn: () => void,
): Promise<string> {
  if (settings.MONGODB_URI) return settings.MONGODB_URI;
  const mongod = await startPrivateMongod({
    binary: await findMongod(settings.MONGOD_BIN, (line) => logger.info(line)),
    dir: join(settings.DATA_DIR, 'mongo'),
    report: (level, line) => logger[level](line),
    // The application's caches and checkpoints describe the data that is gone, so it starts again too.
    onDataLost: () => stop.abort('restart'),
    onSpawn,
  });
  cleanup.defer(() => mongod.stop());
  return mongod.uri;
}
