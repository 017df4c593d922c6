import type { Aggregate, Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { Conflict } from '../../../platform/primitives/problems.js';
import type { UsernameEvent } from './account.events.js';

export interface Username {
  holder: string | null;
  /** How each user's sign-up for this name ended: true if it got the name, false if it was cancelled. */
  signUps: Record<string, boolean>;
}

export const usernameAggregate: Aggregate<Username, UsernameEvent> = {
  initial: () => ({ holder: null, signUps: {} }),
  evolve(username, { type, data: { user } }) {
    if (type === 'UsernameReleased') username.holder = null;
    else username.signUps[user] = type === 'UsernameClaimed';
    if (type === 'UsernameClaimed') username.holder = user;
    return username;
  },
};

export function claimUsername({ holder }: Username, user: string): UsernameEvent[] {
  if (holder !== null) throw new Conflict('username: is taken');
  return [{ type: 'UsernameClaimed', data: { user } }];
}

export function releaseUsername({ holder }: Username, user: string): UsernameEvent[] {
  return holder === user ? [{ type: 'UsernameReleased', data: { user } }] : [];
}

/** Makes sure that an unfinished sign-up never finishes. The result is false if it has already succeeded. */
export function cancelSignUp({ signUps }: Username, user: string): Decided<UsernameEvent, boolean> {
  return { events: user in signUps ? [] : [{ type: 'SignUpCancelled', data: { user } }], result: !signUps[user] };
}
