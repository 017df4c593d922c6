import { z } from 'zod';
import { Problem } from '../../../platform/primitives/problems.js';
import { listedUserSchema } from './account.contract.js';
import { flag, time } from '../../../platform/http/fields.js';

export const storageSchema = z.object({
  storedBytes: z.int().describe("The account's feeds, full text, saved pages, tasks and comments."),
  quotaBytes: z.int().describe('Once `storedBytes` reaches this, what would add more is refused with a 507.'),
});
export type Storage = z.infer<typeof storageSchema>;

const activitySchema = z.object({
  disabled: z.boolean(),
  lastSeenAt: time.nullable().describe("The latest request with one of the account's tokens, to the minute."),
});
export type Activity = z.infer<typeof activitySchema>;

export const managedUserSchema = listedUserSchema.extend({ ...storageSchema.shape, ...activitySchema.shape });
export type ManagedUser = z.infer<typeof managedUserSchema>;

/** A form sends a number as text, and null as an empty field. */
const byteCount = z.preprocess(
  (value) => (value === '' ? null : typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int().min(0).nullable(),
);

export const userChangesBody = z.object({
  disabled: flag.optional().describe('A disabled account keeps its data, but cannot be used.'),
  quotaBytes: byteCount.optional().describe("Null returns to the server's `USER_QUOTA_MB`."),
});
export type UserChanges = z.output<typeof userChangesBody>;

export const HOW_TO_MAKE_ROOM =
  'To make room, delete sources, saved pages or scrape tasks, or ask the operator to prune old entries or raise the ' +
  'quota. A deleted source counts while you keep a star, a bookmark, a label or a comment in it. ' +
  'GET /user/storage has the figures.';

export class OverQuota extends Problem {
  readonly status = 507;

  constructor() {
    super(`The account has reached its storage quota. ${HOW_TO_MAKE_ROOM}`);
  }
}

/** For the `refusals` of a route that adds to what an account stores. */
export const OVER_QUOTA = { 507: 'The account has reached its storage quota.' };
