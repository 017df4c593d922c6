import mongoose, {
  type AnyBulkWriteOperation,
  type Connection,
  type ConnectOptions,
  type Model,
  type MongooseBulkWriteOptions,
  type Schema,
  type mongo,
} from 'mongoose';
import { batchedWithOneResult } from '../concurrency/batched.js';
import { messageOf, Unavailable } from '../primitives/problems.js';
import { patchDriver } from './patch-driver.js';

patchDriver();
mongoose.set({ updatePipeline: true, setDefaultsOnInsert: false });

const { MongoError, MongoNetworkError, MongoServerError, MongoSystemError, MongoTopologyClosedError } = mongoose.mongo;

/** The server's codes for shutting down, changing primary and running out of time, cache or disk. */
const RETRYABLE_CODES = new Set<unknown>([
  6, 7, 50, 64, 89, 91, 189, 262, 365, 9001, 10107, 11600, 11602, 13435, 13436, 14031,
]);

/** These settings detect a dead server at once and a frozen one in three seconds. MONGODB_URI may override them. */
const TUNING = {
  serverSelectionTimeoutMS: 1000,
  heartbeatFrequencyMS: 1000,
  connectTimeoutMS: 2000,
  socketTimeoutMS: 120_000,
  maxPoolSize: 16,
  waitQueueTimeoutMS: 5000,
};

/**
 * By default a mongod that is killed forgets its last 100 ms of acknowledged writes. A projection that kept running would
 * continue from its position in the log, and those writes would be missing for good.
 */
const DURABLE = { w: 'majority', journal: true };

/** Skips the wait for the disk, for a write whose loss only makes work repeat. */
export const UNSYNCED = { writeConcern: { w: 'majority', journal: false } } as const;

/** How long a write that no request waits for is held, so that it shares a round trip with others. */
export const BACKGROUND_DELAY_MS = 50;

/** The cause may name hosts, so it belongs in the process's log and not in a response. */
export class MongoUnavailable extends Unavailable {
  constructor(cause: unknown) {
    super('MongoDB cannot be reached.', { cause });
  }
}

/** The one connection to MongoDB. */
export class Mongo {
  /** For commands that concern no model, such as a ping. */
  readonly database: mongo.Db;

  private constructor(readonly connection: Connection) {
    this.database = connection.getClient().db(connection.name);
  }

  /** Throws `MongoUnavailable`, or another error if waiting cannot help. */
  static async connect(uri: string): Promise<Mongo> {
    const connection = mongoose.createConnection();
    try {
      await connection.openUri(uri, optionsFor(uri));
      // A standalone mongod acknowledges a `majority` write before its journal has it, and a `w: 1` write only after.
      if (await isStandalone(connection)) {
        await connection.close();
        await connection.openUri(uri, { ...optionsFor(uri), w: 1 });
      }
      return new Mongo(connection);
    } catch (cause) {
      await connection.destroy();
      throw isOutage(cause) ? new MongoUnavailable(cause) : new Error(`MONGODB_URI: ${messageOf(cause)}`, { cause });
    }
  }

  /**
   * The model of a collection, as in `mongo.model('snapshots', new Schema<Snapshot>({ … }))`. Read it with `lean()`.
   * An update of a field that the schema lacks throws. The schema's indexes exist once `createIndexes()` is called.
   */
  model<Doc>(collection: string, schema: Schema<Doc>): Model<Doc> {
    const known = this.connection.models[collection] as Model<Doc> | undefined;
    if (known) return known;
    const exact = schema.clone().set('versionKey', false).set('minimize', false).set('strict', 'throw');
    return this.connection.model<Doc>(collection, exact, collection);
  }

  async collectionNames(): Promise<string[]> {
    return (await this.database.listCollections({}, { nameOnly: true }).toArray()).map(({ name }) => name);
  }

  /** Drops a collection, and frees its model. */
  async drop(collection: string): Promise<void> {
    await this.database.dropCollection(collection);
    if (collection in this.connection.models) this.connection.deleteModel(collection);
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

function optionsFor(uri: string): ConnectOptions {
  const defaults = Object.entries({ ...TUNING, ...DURABLE }).filter(
    ([name]) => !new RegExp(`[?&]${name}=`, 'i').test(uri),
  );
  const namesDatabase = /^[^/]+\/\/[^/]+\/[^?]/.test(uri);
  return {
    // Either of these would create the collection of a dropped generation again.
    autoCreate: false,
    autoIndex: false,
    bufferCommands: false,
    promoteBuffers: true,
    // A secondary may hold less than a checkpoint says.
    readPreference: 'primary',
    ...Object.fromEntries(defaults),
    ...(namesDatabase ? {} : { dbName: 'feedlog' }),
  };
}

async function isStandalone(connection: Connection): Promise<boolean> {
  const { setName, msg } = await connection.getClient().db().command({ hello: 1 });
  return setName === undefined && msg !== 'isdbgrid';
}

/** Gives a function that sends the writes of concurrent callers as one ordered bulk write. */
export function batchedBulkWrite<Doc extends mongo.Document>(
  model: Model<Doc>,
  { delayMs, ...options }: MongooseBulkWriteOptions & { delayMs?: number } = {},
): (...writes: AnyBulkWriteOperation<Doc>[]) => Promise<unknown> {
  const send = batchedWithOneResult(
    (writes: readonly AnyBulkWriteOperation<Doc>[][]) => model.bulkWrite<Doc>(writes.flat() as never, { ...options }),
    delayMs,
  );
  return (...writes) => (writes.length > 0 ? send(writes) : Promise.resolve());
}

/** Whether the error comes from an unavailable database, so that the operation should be retried later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof Unavailable || error instanceof mongoose.Error.MongooseServerSelectionError) return true;
  if (!(error instanceof MongoError)) return false;
  // A bulk write wraps the network error that ended it.
  if (error instanceof MongoServerError) return RETRYABLE_CODES.has(error.code) || isOutage(error.errorResponse);
  return (
    error instanceof MongoNetworkError ||
    error instanceof MongoSystemError ||
    error instanceof MongoTopologyClosedError ||
    /WaitQueueTimeout|OperationTimeout|NotConnected|ClientClosed|PoolClosed/.test(error.name)
  );
}
