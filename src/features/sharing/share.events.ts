import type { Event, EventKinds } from '../../platform/event-log/event.js';

export interface ShareDefinition {
  id: string;
  name: string;
  /** Fields of `GET /userfeeds`, as the user sent them. */
  filters: Record<string, unknown>;
  includePrivate: boolean;
  /** The secret in the share's address. */
  key: string;
}

/** In `shares-USER`. */
export type ShareEvent =
  Event<'ShareCreated', ShareDefinition & { user: string }> | Event<'ShareRevoked', { user: string; id: string }>;

export const shareEvents: EventKinds<ShareEvent> = { ShareCreated: { secrets: ['key'] }, ShareRevoked: {} };

export function sharesStream(user: string): string {
  return `shares-${user}`;
}
