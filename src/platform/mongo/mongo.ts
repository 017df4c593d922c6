import mongoose, { type Connection, type Model, type Schema, type mongo } from 'mongoose';
import { batchedWithOneResult } from '../concurrency/batched.js';
import { messageOf, Unavailable } from '../primitives/problems.js';
import { patchDriver } from './patch-driver.js';

patchDriver();

const { MongoError, MongoNetworkError, MongoServerError, MongoSystemError, MongoTopologyClosedError } = mongoose.mongo;

/** The server's codes for shutting down, changing primary and running out of time, cache or disk. */
const RETRYABLE_CODES = new Set<unknown>([
  6, 7, 50, 64, 89, 91, 189, 262, 365, 9001, 10107, 11600, 11602, 13435, 13436, 14031,
]);

/** These find a dead server at once and a frozen one in three seconds. MONGODB_URI may set any of them otherwise. */
const TUNING = {
  serverSelectionTimeoutMS: 1000,
  heartbeatFrequencyMS: 1000,
  connectTimeoutMS: 2000,
  socketTimeoutMS: 120_000,
  maxPoolSize: 16,
  waitQueueTimeoutMS: 5000,
};

/**
 * By default a mongod that is killed forgets its last 100 ms of acknowledged writes. A consumer that lived on would go on
 * from its place in the log, and leave a gap for good.
 */
const DURABLE = { w: 'majority', journal: true };

/** For a write whose loss only makes work repeat, which is spared the wait for the disk. */
export const UNSYNCED = { writeConcern: { w: 'majority', journal: false } } as const;

/** Its cause may name hosts, so that is for the process's log and not for answers. */
export class MongoUnavailable extends Unavailable {
  constructor(cause: unknown) {
    super('MongoDB cannot be reached.', { cause });
  }
}

/** The one connection to MongoDB. */
export class Mongo {
  private constructor(
    readonly connection: Connection,
    readonly database: mongo.Db,
  ) {}

  /** Throws `MongoUnavailable`, or another error if waiting cannot help. */
  static async connect(uri: string): Promise<Mongo> {
    const tuning = Object.entries({ ...TUNING, ...DURABLE }).filter(
      ([name]) => !new RegExp(`[?&]${name}=`, 'i').test(uri),
    );
    const connection = mongoose.createConnection(uri, {
      // Left on, these bring a dropped generation's collection back.
      autoCreate: false,
      autoIndex: false,
      bufferCommands: false,
      // A secondary may hold less than a checkpoint says.
      readPreference: 'primary',
      ...Object.fromEntries(tuning),
      ...(/^[^/]+\/\/[^/]+\/[^?]/.test(uri) ? {} : { dbName: 'feedlog' }),
    });
    try {
      return new Mongo(connection, await durableDatabase(await connection.asPromise()));
    } catch (cause) {
      await connection.destroy();
      throw isOutage(cause) ? new MongoUnavailable(cause) : new Error(`MONGODB_URI: ${messageOf(cause)}`, { cause });
    }
  }

  model<Doc>(collection: string, schema: Schema): Model<Doc> {
    const known = this.connection.models[collection] ?? this.connection.model(collection, schema, collection);
    return known as Model<Doc>;
  }

  /** The driver's own collection, for bulk writes and for rows that are no read model. */
  collection<Row extends mongo.Document>(name: string): mongo.Collection<Row> {
    return this.database.collection<Row>(name);
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

/** A mongod that stands alone answers a `majority` write before its journal has it, and a `w: 1` write only after. */
async function durableDatabase(connection: Connection): Promise<mongo.Db> {
  const client = connection.getClient();
  const { setName, msg } = await client.db().command({ hello: 1 });
  const alone = setName === undefined && msg !== 'isdbgrid';
  return client.db(connection.name, alone ? { writeConcern: { w: 1, journal: client.writeConcern?.journal } } : {});
}

/** Sends the writes that arrive together as one ordered bulk write. */
export function bulkWriter<Row extends mongo.Document>(
  collection: mongo.Collection<Row>,
  options?: mongo.BulkWriteOptions,
): (...writes: mongo.AnyBulkWriteOperation<Row>[]) => Promise<unknown> {
  const send = batchedWithOneResult((writes: readonly mongo.AnyBulkWriteOperation<Row>[][]) =>
    collection.bulkWrite(writes.flat(), options),
  );
  return (...writes) => (writes.length > 0 ? send(writes) : Promise.resolve());
}

/** Whether a database being away caused this, so that trying again later is right. */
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
