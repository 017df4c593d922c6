import { z } from 'zod';
import { time } from '../../../platform/http/fields.js';

export const invitationSchema = z.object({
  code: z.string().describe('Shown only here.'),
  url: z.string().describe('For the invited person to open in a browser, or to POST a `username` and a `password` to.'),
  expiresAt: time,
});
export type Invitation = z.infer<typeof invitationSchema>;
