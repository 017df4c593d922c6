import { z } from 'zod';
import { userSchema } from '../account/account.contract.js';

export const sessionSchema = z.object({
  user: userSchema.nullable().describe('Null when nobody is signed in.'),
  signUp: z.enum(['open', 'invitation']).describe('Whether a new account needs an invitation.'),
  signOn: z.boolean().describe('Whether the server offers single sign-on.'),
  signOnLinked: z.boolean().describe('Whether the user can sign in that way.'),
});
export type Session = z.infer<typeof sessionSchema>;
