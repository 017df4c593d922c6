import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Event, EventKinds } from '../../../platform/event-log/event.js';
import { sha256 } from '../../../platform/primitives/ids.js';

/** A sign-up: its new user's id, and the stream of the username that it asks for. */
export interface SignUp {
  user: string;
  claim: string;
}

/** A reservation uses the invitation up only if its sign-up goes on to get the username. */
export type InvitationEvent = Event<'InvitationIssued', { expiresAt: string }> | Event<'InvitationReserved', SignUp>;

export const invitationEvents: EventKinds<InvitationEvent> = { InvitationIssued: {}, InvitationReserved: {} };

/** The right to the first account is reserved as an invitation is, in this stream, though nobody issues it. */
export const FIRST_ACCOUNT_STREAM = 'first-account';

export function invitationStream(code: string): string {
  return `invitation-${sha256(code)}`;
}

export const invitationAggregate: Aggregate<{ expiresAt?: string; reservedBy?: SignUp }, InvitationEvent> = {
  initial: () => ({}),
  evolve: (state, { type, data }) => (type === 'InvitationIssued' ? data : { ...state, reservedBy: data }),
};
