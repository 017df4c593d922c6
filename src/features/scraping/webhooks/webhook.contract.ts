import { CONNECTIONS_PER_HOST } from '../../../platform/outbound/outbound.js';

const MINUTE = 60_000;
export const LONGEST_WAIT_MS = 12 * 60 * MINUTE;

export const WEBHOOKS_PER_HOST = CONNECTIONS_PER_HOST - 1;
export const WEBHOOK_BACK_OFF_MS = [
  1000,
  5000,
  30_000,
  5 * MINUTE,
  30 * MINUTE,
  120 * MINUTE,
  480 * MINUTE,
  LONGEST_WAIT_MS,
];
