import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Position } from '../../../platform/event-log/event-log.js';
import { LogIdentity } from '../../../platform/event-log/log-identity.js';
import { decodeToken, encodeToken } from '../../../platform/http/fields.js';
import { lastSeqStartedBy } from '../subscriptions/starts.js';
import type { SubscribedFeed } from '../subscriptions/subscribed-feeds.js';

/** Tokens for "what had arrived when this list was made". They hold a log position, so they depend on no clock. */
@Injectable()
export class AsOf {
  private readonly log: string;
  private readonly schema;

  constructor(identity: LogIdentity) {
    this.log = identity.id.slice(0, 8);
    this.schema = z.tuple([z.literal(this.log), z.int()]);
  }

  tokenOf(position: Position): string {
    return encodeToken([this.log, position]);
  }

  positionOf(token: string): Position {
    return decodeToken('asOf', this.schema, token)[1];
  }
}

/** The last sequence that the user could have seen at a position of the log. */
export function headAt({ subscription, timeline }: SubscribedFeed, position: Position): number {
  return Math.min(lastSeqStartedBy(subscription, position), timeline.lastAtPosition(position));
}
