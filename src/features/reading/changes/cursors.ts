// A cursor says how far a client has synced. Its anchors name the latest events whose effects the client has seen. A log
// that still has those events has all that came before them, so a restore that lost something is always noticed.
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Position, StreamErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { EventRef } from '../../../platform/event-log/event.js';
import { LogIdentity } from '../../../platform/event-log/log-identity.js';
import { feedStream } from '../../feeds/feed/feed.events.js';
import { decodeToken, encodeToken } from '../../../platform/http/fields.js';
import { Gone } from '../../../platform/primitives/problems.js';
import { readerStream } from '../reader/reader.events.js';
import type { SyncedFeed } from './changes-in.js';

/** No feed has this number, so an anchor with it is in the user's own stream. */
const OWN_STREAM = 0;
/** A cursor has several, because a feed can be erased and its anchor with it. */
const FEED_ANCHORS = 8;
const ID_LENGTH = 13;

const count = z.int().min(0);
const point = z.object({ position: count, revision: z.int().min(-1) });
const anchor = z.tuple([count, count, z.string()]);
const cursorSchema = z.object({
  log: z.string(),
  since: point,
  /** While the changes up to `until` take several pages: the key of the last one sent. */
  paging: z.object({ until: point, after: z.tuple([count, count]) }).optional(),
  more: z.boolean(),
  /** The anchors, under the name that clients' cursors have for them. */
  witnesses: z.array(anchor).max(1 + FEED_ANCHORS),
});

/** A position in the log for what feeds did, and a revision of the user's stream for what the user did. */
export type SyncPoint = z.infer<typeof point>;
/** A stream, a revision, and the start of the event's id. */
export type CursorAnchor = z.infer<typeof anchor>;
export type Cursor = Omit<z.infer<typeof cursorSchema>, 'log' | 'witnesses'> & { anchors: CursorAnchor[] };

/** The user's latest event, and those of the feeds that changed last, newest first. */
export function anchorsOf(own: Omit<EventRef, 'position'> | undefined, syncedFeeds: SyncedFeed[]): CursorAnchor[] {
  const feeds = syncedFeeds
    .toSorted((a, b) => b.latest.position - a.latest.position)
    .slice(0, FEED_ANCHORS)
    .map(({ feed, latest }) => anchorOf(feed._id, latest));
  return own ? [anchorOf(OWN_STREAM, own), ...feeds] : feeds;
}

function anchorOf(stream: number, { revision, id }: Omit<EventRef, 'position'>): CursorAnchor {
  return [stream, revision, id.slice(0, ID_LENGTH)];
}

function staleCursor(): Gone {
  return new Gone(
    "cursor: is from before the server's data was restored or its feeds were erased, or is another account's. Drop your copy, and ask with no cursor",
  );
}

@Injectable()
export class Cursors {
  private readonly log: string;

  constructor(
    private readonly store: EventStore,
    identity: LogIdentity,
  ) {
    this.log = identity.id.slice(0, ID_LENGTH);
  }

  encode({ anchors, ...cursor }: Cursor): string {
    return encodeToken({ log: this.log, ...cursor, witnesses: anchors });
  }

  decode(token: string): Cursor {
    const { log, witnesses, ...cursor } = decodeToken('cursor', cursorSchema, token);
    if (log !== this.log) throw staleCursor();
    return { ...cursor, anchors: witnesses };
  }

  /**
   * Throws `Gone` unless the log has the cursor's anchors. A restored log may have reused the positions after the last
   * anchor, so the cursor is moved back to it. Nothing between the two concerned the user.
   */
  async verify(user: string, { since, paging, anchors }: Cursor): Promise<Pick<Cursor, 'since' | 'paging'>> {
    const found: (Position | undefined)[] = [];
    for (const each of anchors) {
      found.push(await this.positionOf(user, each));
      // The anchors are newest first, so once one feed's anchor is found, the log has the older ones too.
      if (each[0] !== OWN_STREAM && found.at(-1) !== undefined) break;
    }
    const erased = found.filter((position) => position === undefined).length;
    if (erased >= FEED_ANCHORS) throw staleCursor();
    const lastAnchored = Math.max(0, ...found.map((position) => position ?? 0));
    const rewind = ({ position, revision }: SyncPoint): SyncPoint => ({
      position: Math.min(position, lastAnchored),
      revision,
    });
    return {
      since: rewind(since),
      paging: paging && erased === 0 ? { ...paging, until: rewind(paging.until) } : undefined,
    };
  }

  /** Undefined if the stream is erased. An anchor that retention has truncated proves nothing, so it gives 0. */
  private async positionOf(user: string, [stream, revision, id]: CursorAnchor): Promise<Position | undefined> {
    try {
      const name = stream === OWN_STREAM ? readerStream(user) : feedStream(stream);
      const { events, truncated } = await this.store.readPage(name, revision - 1, 1);
      if (truncated) return 0;
      const [event] = events;
      if (event?.id.slice(0, ID_LENGTH) !== id) throw staleCursor();
      return event.position;
    } catch (error) {
      if (error instanceof StreamErased) return undefined;
      throw error;
    }
  }
}
