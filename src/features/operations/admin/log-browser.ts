import { Injectable } from '@nestjs/common';
import { ERASURES_STREAM } from '../../../platform/event-log/aggregates/erasures.js';
import { EventCodec } from '../../../platform/event-log/event-codec.js';
import { EventLog, NO_STREAM, StreamErased, unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Erasure, Recorded } from '../../../platform/event-log/event.js';
import { LogIdentity } from '../../../platform/event-log/log-identity.js';
import { PAGE_CHARACTERS, withoutSecrets } from '../../../platform/history/history.js';
import { coalesced } from '../../../platform/concurrency/batched.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { Invalid } from '../../../platform/primitives/problems.js';
import type { EventsPage, EventsQuery, LoggedEvent } from './event.contract.js';
import { logWalk, streamWalk, type Walk } from './log-walks.js';

/** Only streams are indexed. A search by anything else answers after this long with what it has, and a cursor. */
const SEARCH_MS = 3000;

/** Shows the operator the log, without erased or truncated events and without secrets. */
@Injectable()
export class LogBrowser {
  private readonly erased = new Set<string>();
  private lastErasure = NO_STREAM;

  constructor(
    private readonly log: EventLog,
    private readonly store: EventStore,
    private readonly codec: EventCodec,
    private readonly identity: LogIdentity,
  ) {}

  async page(query: EventsQuery): Promise<EventsPage> {
    const { stream, type } = query;
    const unknown = [...(type ?? [])].find((name) => !Object.hasOwn(this.codec.kinds, name));
    if (unknown !== undefined) throw new Invalid(`type: "${unknown}" is no type of event. docs/events.md lists them.`);
    await this.readErasures();
    try {
      const walk = stream ? await streamWalk(this.store, stream) : logWalk(this.store, await this.log.head(), type);
      return await this.collect(walk, query);
    } catch (error) {
      if (error instanceof StreamErased) return { items: [], next: null, newer: null };
      throw error;
    }
  }

  private async collect(walk: Walk, query: EventsQuery): Promise<EventsPage> {
    const { stream, cursor, limit, order } = query;
    const from = cursor ? this.placeOf(cursor, stream) : undefined;
    const steps = order === 'oldest' ? walk.forwards(from ?? walk.start) : walk.backwards(from ?? Infinity);
    const items: LoggedEvent[] = [];
    const pageTo = (place: number | null): EventsPage => ({
      items,
      next: place === null ? null : this.cursorTo(place, stream),
      newer: (order === 'oldest' ? place === null : !cursor) ? this.cursorTo(walk.end, stream) : null,
    });

    const deadline = performance.now() + SEARCH_MS;
    const firstRevisions = new Map<string, number>();
    let [characters, shown] = [0, 0];
    for await (const { events, place } of steps) {
      for (const event of events) {
        if (walk.placeOf(event) > walk.end || this.erased.has(event.stream) || !matches(event, query)) continue;
        if (await this.isTruncated(event, firstRevisions)) continue;
        if (items.length === limit || characters > PAGE_CHARACTERS) return pageTo(shown);
        items.push(this.show(event));
        characters += event.size;
        shown = walk.placeOf(event);
      }
      if (performance.now() > deadline && place < walk.end) return pageTo(place);
    }
    return pageTo(null);
  }

  /** EventStoreDB lists truncated events among those of all streams until its next scavenge. */
  private async isTruncated({ stream, revision }: Recorded, firstRevisions: Map<string, number>): Promise<boolean> {
    const first =
      firstRevisions.get(stream) ?? (await this.store.firstRevision(stream).catch(unlessErased)) ?? Infinity;
    firstRevisions.set(stream, first);
    return revision < first;
  }

  private show(event: Recorded): LoggedEvent {
    const { id, stream, revision, position, type, at, actor, tokenId, correlationId, causationId, unreadable } = event;
    // There is no telling which fields of an unreadable event are secret.
    const data = unreadable ? {} : withoutSecrets(this.codec.kinds, event);
    const shown = { id, stream, revision, position, type, at, actor, tokenId, correlationId, causationId, data };
    return unreadable ? { ...shown, unreadable: `This ${unreadable}` } : shown;
  }

  /** A store keeps an erased stream's events until the saga gets to it, and EventStoreDB until its next scavenge. */
  private readonly readErasures = coalesced(async () => {
    for await (const event of this.store.read<Erasure>(ERASURES_STREAM, this.lastErasure + 1)) {
      if (!event.unreadable) for (const stream of event.data.streams) this.erased.add(stream);
      this.lastErasure = event.revision;
    }
  });

  /** The checksum keeps a place from being used in another log or stream. EventStoreDB fails on a position that it never had. */
  private cursorTo(place: number, stream = ''): string {
    return `${place}_${sha256(`${this.identity.id} ${place} ${stream}`).slice(0, 8)}`;
  }

  private placeOf(cursor: string, stream?: string): number {
    const place = parseInt(cursor);
    if (cursor === this.cursorTo(place, stream)) return place;
    throw new Invalid('cursor: is not one that Feedlog gave out for this list');
  }
}

function matches(event: Recorded, { type, actor, correlationId, since, until }: EventsQuery): boolean {
  if (actor && event.actor !== actor) return false;
  if (type?.has(event.type) === false || (correlationId && event.correlationId !== correlationId)) return false;
  return !(since && Date.parse(event.at) < since.getTime()) && !(until && Date.parse(event.at) > until.getTime());
}
