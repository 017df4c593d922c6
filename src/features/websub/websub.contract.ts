import { z } from 'zod';
import { wholeNumber } from '../../platform/http/fields.js';

export const MAX_DELIVERY_BYTES = 10 * 1024 * 1024;

export const verificationQuery = z
  .object({
    'hub.mode': z.enum(['subscribe', 'unsubscribe', 'denied']),
    'hub.topic': z.string(),
    'hub.challenge': z.string().min(1).max(1000).optional().describe('Required unless the mode is `denied`.'),
    'hub.lease_seconds': z
      .union([z.literal('').transform(() => undefined), wholeNumber(0, Number.MAX_SAFE_INTEGER)])
      .optional(),
  })
  .refine((query) => query['hub.mode'] === 'denied' || query['hub.challenge'], {
    path: ['hub.challenge'],
    error: 'is required',
  });
export type Verification = z.output<typeof verificationQuery>;
