import { z } from 'zod';
import { SCOPES } from '../../../platform/http/access.js';
import { text, time } from '../../../platform/http/fields.js';

export const apiKeyBody = z.object({
  name: text(100),
  scope: z.enum(SCOPES).default('all').describe('`read` only reads feeds and tasks; `scrape` only uses `/scrape`.'),
  expiresAt: z.iso
    .datetime({ offset: true, error: 'must be a time such as 2030-01-31T12:00:00Z', abort: true })
    .refine((value) => Date.parse(value) > Date.now(), 'must be in the future')
    .refine((value) => new Date(value).getUTCFullYear() <= 9999, 'must be before the year 10000')
    .transform((value) => new Date(value).toISOString())
    .nullish()
    .describe('By default the key does not expire.'),
});
export type ApiKeyBody = z.output<typeof apiKeyBody>;

const key = z.object({ id: z.string(), name: z.string(), scope: z.enum(SCOPES), expiresAt: time.nullable() });

export const apiKeySchema = key
  .extend({ createdAt: time, lastUsedAt: time.nullable().describe('To the minute.') })
  .meta({ id: 'ApiKey' });
export type ApiKeyView = z.infer<typeof apiKeySchema>;

export const newApiKeySchema = key.extend({ token: z.string().describe('Shown only here.') }).meta({ id: 'NewApiKey' });
export type NewApiKey = z.infer<typeof newApiKeySchema>;
