import { END, type EventData, EventStoreDBClient, type ReadPosition, START } from '@eventstore/db-client';
import { tryParseJson } from '../../primitives/json.js';
import { messageOf } from '../../primitives/problems.js';
import type { NewRecord, Position } from '../event-log.js';

let clientsMade = 0;

export function newClient(url: string): EventStoreDBClient {
  const settings = [
    'throwOnAppendFailure=true',
    // In seconds. Discovery must get past a frozen node of a cluster before the session gives up on all of them.
    'gossipTimeout=1',
    // Clients with equal settings share one socket, even a frozen one. A timeout that differs by a millisecond avoids that.
    `keepAliveTimeout=${10_000 + (clientsMade++ % 10_000)}`,
  ].join('&');
  try {
    return EventStoreDBClient.connectionString(`${url}${url.includes('?') ? '&' : '?'}${settings}`);
  } catch (error) {
    // A parse error quotes the string, and with it the password.
    const { expected } = error as { expected?: string };
    throw new Error(`EVENTSTORE_URL: ${expected ? `cannot be parsed; expected ${expected}.` : messageOf(error)}`);
  }
}

/** The client prints JSON data itself. Text that it would print differently, such as damaged data, goes as bytes. */
export function toEventData({ id, type, data, metadata }: NewRecord): EventData {
  const event = { id, type, metadata: new Uint8Array(Buffer.from(metadata)) };
  const value = tryParseJson(data) as Record<string, unknown>;
  return JSON.stringify(value) === data
    ? { ...event, contentType: 'application/json', data: value }
    : { ...event, contentType: 'application/octet-stream', data: Buffer.from(data) };
}

export function toClientPosition(position: Position): ReadPosition {
  if (position === 0) return START;
  return position === Infinity ? END : { commit: BigInt(position), prepare: BigInt(position) };
}
