import { logger } from '../../platform/telemetry/logger.js';
import type { Settings } from '../../platform/config/settings.js';
import { EVENT_KINDS } from '../../event-kinds.js';
import { DatabaseClaim } from '../../platform/event-log/database-claim.js';
import { EventCodec } from '../../platform/event-log/event-codec.js';
import { EventStore } from '../../platform/event-log/event-store.js';
import { DATABASE_STREAM, LogIdentity } from '../../platform/event-log/log-identity.js';
import type { LogTail } from '../../platform/event-log/log-tail.js';
import { openLog } from '../open-log.js';
import type { Resources } from '../../platform.module.js';
import { coalesced } from '../../platform/concurrency/batched.js';
import { messageOf, Unavailable } from '../../platform/primitives/problems.js';
import { isOutage, Mongo } from '../../platform/mongo/mongo.js';
import { checkDerivedData, dropDerivedData, originOf } from '../../platform/projections/derived-data.js';
import { rewriteWorkCollections } from '../../platform/space/mongo-purge.js';
import type { CleanupStack } from '../cleanup-stack.js';

const ONE_DATABASE =
  'Processes on one event log must share one MongoDB, or each would do every job and poll: give them all the same ' +
  'MONGODB_URI. For a separate Feedlog on the same EventStoreDB, set another EVENTSTORE_NAMESPACE.';

export interface Databases extends Resources {
  /** Keeps a shared log for this MongoDB, and calls `stop` if another has taken it. */
  guard(tail: LogTail, stop: (reason: Error) => void): void;
}

/** Opens both databases and checks that they belong together. Throws `Unavailable`, naming each that is down. */
export async function openDatabases(
  settings: Settings,
  mongoUri: string,
  afresh: boolean,
  cleanup: CleanupStack,
): Promise<Databases> {
  const opening = [openLog(settings), Mongo.connect(mongoUri)] as const;
  const faults: unknown[] = [];
  for (const outcome of await Promise.allSettled(opening)) {
    if (outcome.status === 'fulfilled') cleanup.defer(() => outcome.value.close());
    else faults.push(outcome.reason);
  }
  for (const fault of faults) if (!(fault instanceof Unavailable)) throw fault;
  if (faults.length > 0) {
    const cause = faults.map((fault) => messageOf((fault as Unavailable).cause)).join(' ');
    throw new Unavailable(faults.map(messageOf).join(' '), { cause });
  }

  const [log, mongo] = await Promise.all(opening);
  const codec = new EventCodec(EVENT_KINDS);
  const store = new EventStore(log, codec);
  const identity = await LogIdentity.of(store);
  const origin = await originOf(mongo, identity);
  // An imported log may replace the read models without asking only in a private mongod, which no other process uses.
  const restored = origin.log !== identity.id && identity.imported && !settings.MONGODB_URI;
  if (afresh || restored) {
    logger.info('Dropping the read models, to build them again from the event log');
    await dropDerivedData(mongo, identity);
  }
  await checkDerivedData(mongo, identity, () => log.head());
  if (!settings.MONGODB_URI) await rewriteWorkCollections(mongo);

  const claim = new DatabaseClaim(store);
  if (log.shared && !(await claim.take(origin.database)))
    throw new Error(`A running Feedlog process uses this event log with another MongoDB. ${ONE_DATABASE}`);

  const guard: Databases['guard'] = (tail, stop) => {
    if (!log.shared) return;
    // A database that is emptied under the running processes gets a new name, and is still theirs.
    const names = new Set([origin.database]);
    const defend = coalesced(async () => {
      const current = await originOf(mongo, identity).catch(() => undefined);
      if (current) names.add(current.database);
      if (await claim.defend(current?.database ?? origin.database, names)) return;
      if (!current) throw new Unavailable('Only MongoDB can tell its name.');
      stop(new Error(`Another MongoDB, or an import, has taken over this event log. ${ONE_DATABASE}`));
    });
    const check = (): void => {
      defend().catch((error: unknown) => (isOutage(error) ? setTimeout(check, 500) : stop(error as Error)));
    };
    tail.listen(({ stream }) => stream === DATABASE_STREAM && check());
    check();
  };
  return { settings, log, codec, identity, mongo, guard };
}
