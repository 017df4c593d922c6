import { z } from 'zod';
import { text, time } from '../../../platform/http/fields.js';

const MAX_PASSWORD = 1024;

const username = text(100).refine(
  (name) => !/[\p{Cc}\p{Cf}]/u.test(name),
  'must hold no control or invisible characters',
);

export const givenPassword = z.string().min(1, 'must not be empty').max(MAX_PASSWORD);

export const newCredentials = z.object({
  username,
  password: z
    .string()
    .min(8, 'must be at least 8 characters')
    .max(MAX_PASSWORD, `must be at most ${MAX_PASSWORD} characters`),
});
export type Credentials = z.infer<typeof newCredentials>;

export const givenCredentials = z.object({ username: text(100), password: givenPassword });

export const userSchema = z.object({ id: z.string(), username: z.string() }).meta({ id: 'User' });
export type User = z.infer<typeof userSchema>;

export const listedUserSchema = userSchema.extend({ createdAt: time });
export type ListedUser = z.infer<typeof listedUserSchema>;

export const tokenSchema = z.object({ token: z.string(), expiresAt: time }).meta({ id: 'Token' });
export type Token = z.infer<typeof tokenSchema>;
