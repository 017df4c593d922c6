// The client's own read and append methods parse and print each event's JSON again, cannot filter a read or give it a
// deadline, and raise unhandled rejections when a connection drops under load. So these use its protocol classes.
import shared from '@eventstore/db-client/generated/shared_pb.js';
import streams, {
  type BatchAppendReq,
  type ReadReq,
  type ReadResp,
} from '@eventstore/db-client/generated/streams_pb.js';
import { type LogRecord, type NewRecord, NO_STREAM, type Position } from '../event-log.js';

const { Empty, StreamIdentifier, UUID } = shared;
const { Options } = streams.ReadReq;

export type StoredEvent = ReadResp.ReadEvent.RecordedEvent;

/** The server applies one filter to a read: on the streams' names, or on the events' types. */
export type Filter = { streamPrefix: string } | { notTypes: string[] };

export function readStreamRequest(stream: string, from: number, count: number): ReadReq {
  const range = new Options.StreamOptions().setStreamIdentifier(identifier(stream)).setRevision(String(from));
  return request(new Options().setStream(range).setCount(String(count)));
}

export function lastEventRequest(): ReadReq {
  const end = new Options.AllOptions().setEnd(new Empty());
  return request(new Options().setAll(end).setCount('1').setReadDirection(Options.ReadDirection.BACKWARDS));
}

/** Unlike a subscription, a read includes the event at `from`. */
export function readAllRequest(from: Position, count: number, filter: Filter): ReadReq {
  const expression = new Options.FilterOptions.Expression();
  const options = new Options.FilterOptions().setMax(4096);
  if ('streamPrefix' in filter) options.setStreamIdentifier(expression.setPrefixList([filter.streamPrefix]));
  else options.setEventType(expression.setRegex(`^(?!(?:${filter.notTypes.join('|')})$)`));
  return request(new Options().setAll(allFrom(from)).setCount(String(count)).setFilter(options));
}

export function readBackRequest(before: Position, count: number, filter: Filter): ReadReq {
  const backwards = readAllRequest(before, count, filter);
  backwards.getOptions()?.setReadDirection(Options.ReadDirection.BACKWARDS);
  return backwards;
}

export function subscribeRequest(after: Position): ReadReq {
  return request(new Options().setAll(allFrom(after)).setSubscription(new Options.SubscriptionOptions()));
}

export function appendRequest(stream: string, expectedRevision: number, records: NewRecord[]): BatchAppendReq {
  const options = new streams.BatchAppendReq.Options().setStreamIdentifier(identifier(stream));
  if (expectedRevision === NO_STREAM) options.setNoStream(new Empty());
  else options.setStreamPosition(String(expectedRevision));
  const messages = records.map(({ id, type, data, metadata }) => {
    const message = new streams.BatchAppendReq.ProposedMessage()
      .setId(uuid(id))
      .setData(Buffer.from(data))
      .setCustomMetadata(Buffer.from(metadata));
    message.getMetadataMap().set('type', type).set('content-type', 'application/json');
    return message;
  });
  return new streams.BatchAppendReq().setOptions(options).setProposedMessagesList(messages).setIsFinal(true);
}

export function uuid(id: string): shared.UUID {
  return new UUID().setString(id);
}

/** A position is a byte offset in the server's log, so it stays a safe integer up to 9 petabytes. */
export function positionOf(event: StoredEvent): Position {
  return Number(event.getCommitPosition());
}

/** The records of the streams under `prefix`, less tombstones and the types in `skip`. */
export function recordsOf(events: StoredEvent[], prefix: string, skip?: ReadonlySet<string>): LogRecord[] {
  return events.flatMap((event) => {
    const stream = text(event.getStreamIdentifier()?.getStreamName_asU8() ?? new Uint8Array());
    const type = event.getMetadataMap().get('type') ?? '';
    if (!stream.startsWith(prefix) || type.startsWith('$') || skip?.has(type)) return [];
    return {
      position: positionOf(event),
      stream: stream.slice(prefix.length),
      revision: Number(event.getStreamRevision()),
      type,
      id: event.getId()?.getString() ?? '',
      metadata: text(event.getCustomMetadata_asU8()),
      data: text(event.getData_asU8()),
    };
  });
}

function request(options: ReadReq.Options): ReadReq {
  if (!options.hasFilter()) options.setNoFilter(new Empty());
  return new streams.ReadReq().setOptions(options.setUuidOption(new Options.UUIDOption().setString(new Empty())));
}

function allFrom(position: Position): ReadReq.Options.AllOptions {
  const all = new Options.AllOptions();
  if (position === 0) return all.setStart(new Empty());
  if (position === Infinity) return all.setEnd(new Empty());
  return all.setPosition(new Options.Position().setCommitPosition(`${position}`).setPreparePosition(`${position}`));
}

function identifier(stream: string): shared.StreamIdentifier {
  return new StreamIdentifier().setStreamName(Buffer.from(stream));
}

function text(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}
