import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../primitives/problems.js';
import { type Networks, parseNetworks } from '../outbound/sockets/networks.js';
import { VERSION } from './version.js';

const networks = z.string().transform((value, context) => {
  try {
    return parseNetworks(value);
  } catch (error) {
    context.addIssue(messageOf(error));
    return z.NEVER;
  }
});

const list = z.string().transform((value) => value.split(',').map((part) => part.trim()));

/** As a browser writes it in `Origin`, or `*`. Browser extensions have origins with schemes of their own. */
const origin = z
  .string()
  .regex(/^(?:\*|[a-z][a-z-]*:\/\/[^\s/?#@*]+\/?)$/i, 'must be * or origins such as https://app.example, with no path')
  .transform((text) => (/^https?:/i.test(text) ? (URL.parse(text)?.origin ?? text) : text.replace(/\/$/, '')));

/** Every variable of `.env.example`, except those that a feature reads itself through `readVariables`. */
const variables = z
  .object({
    HOST: z.string().default('127.0.0.1'),
    PORT: z.coerce.number().int().min(0).max(65535).default(3000),
    PUBLIC_URL: z
      .url({ protocol: /^https?$/ })
      .transform((url) => url.replace(/\/+$/, ''))
      .optional(),
    TRUST_PROXY: list.pipe(z.array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]))).optional(),
    CORS_ORIGINS: list.pipe(z.array(origin)).optional(),
    DATA_DIR: z
      .string()
      .default('./data')
      .transform((path) => resolve(path)),
    EVENTSTORE_URL: z
      .string()
      .regex(/^esdb(\+discover)?:\/\//, 'must begin with esdb:// or esdb+discover://')
      .optional(),
    EVENTSTORE_NAMESPACE: z
      .string()
      .regex(/^\w{1,64}$/, 'must be up to 64 letters, digits and underscores')
      .default('feedlog'),
    MONGODB_URI: z
      .string()
      .regex(/^mongodb(\+srv)?:\/\//, 'must begin with mongodb:// or mongodb+srv://')
      .optional(),
    MONGOD_BIN: z.string().optional(),
    CHROMIUM_BIN: z.string().optional(),
    ROLES: list.pipe(z.array(z.enum(['api', 'worker']))).prefault('api,worker'),
    OPERATOR_TOKEN: z.string().regex(/^\S+$/, 'must hold no spaces').optional(),
    OPERATOR_TOKEN_FILE: z.string().optional(),
    REGISTRATION: z
      .enum(['first', 'open', 'closed'], {
        error: ({ input }) =>
          input === 'local' || input === 'direct'
            ? '`local` and `direct` are gone. Remove this setting: the first account is then free, and `feedlog users invite` lets others in'
            : undefined,
      })
      .default('first'),
    OIDC_ISSUER: z
      .url({ protocol: /^https?$/ })
      .transform((url) => new URL(url))
      .refine(
        ({ protocol, hostname }) => protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname),
        'must be an https:// address, unless it is on loopback',
      )
      .optional(),
    OIDC_CLIENT_ID: z.string().optional(),
    OIDC_CLIENT_SECRET: z.string().optional(),
    OIDC_SIGN_UP: z.stringbool({ error: 'must be on or off' }).default(false),
    FETCH_NETWORKS: networks.prefault('public'),
    USER_QUOTA_MB: z.coerce
      .number()
      .positive()
      .max(2 ** 32)
      .default(20_480),
    ICON_HOSTS: z.enum(['any', 'feed', 'none'], { error: 'must be any, feed or none' }).default('any'),
    FETCH_PROXY: z
      .url({ protocol: /^http$/, error: 'must be an http:// address' })
      .transform((url) => new URL(url))
      .optional(),
    FETCH_CONTACT: z
      .string()
      .regex(/^[!-'*-~]{1,200}$/, 'must be a URL or an email address, in ASCII')
      .optional(),
    RATE_LIMIT: z.stringbool({ error: 'must be on or off' }).default(true),
    REFRESH_COOLDOWN_SECONDS: z.coerce.number().min(0).default(60),
    RETENTION_DAYS: z.coerce
      .number()
      .positive('must be above 0. Leave it unset to keep everything')
      .max(36_500)
      .optional(),
    LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  })
  .refine(({ OIDC_ISSUER, OIDC_CLIENT_ID }) => !OIDC_ISSUER === !OIDC_CLIENT_ID, {
    path: ['OIDC_ISSUER'],
    error: 'single sign-on needs both OIDC_ISSUER and OIDC_CLIENT_ID',
  })
  .refine(({ ROLES, EVENTSTORE_URL, MONGODB_URI }) => new Set(ROLES).size === 2 || (EVENTSTORE_URL && MONGODB_URI), {
    path: ['ROLES'],
    error:
      'a process with one role needs others beside it, and the embedded log and the private mongod serve one process ' +
      'only. Set EVENTSTORE_URL and MONGODB_URI, or leave ROLES unset',
  });

/** A class, so that Nest can inject it. */
export class Settings extends (Object as unknown as new () => Readonly<z.output<typeof variables>>) {}

/** Whether this is the only process on its databases. Any lease that it finds at start was then left by a crash. */
export function runsAlone({ EVENTSTORE_URL, MONGODB_URI }: Settings): boolean {
  return !EVENTSTORE_URL || !MONGODB_URI;
}

/** How Feedlog reaches publishers, and what it calls itself there. */
export function fetchSettings({ FETCH_NETWORKS, FETCH_PROXY: proxy, FETCH_CONTACT: contact }: Settings): {
  networks: Networks;
  userAgent: string;
} {
  return { networks: { ...FETCH_NETWORKS, proxy }, userAgent: `Feedlog/${VERSION}${contact ? ` (+${contact})` : ''}` };
}

export function urlOf({ PUBLIC_URL, HOST }: Settings, port: number): string {
  return PUBLIC_URL ?? `http://${HOST.includes(':') ? `[${HOST}]` : HOST}:${port}`;
}

export function readSettings(environment: NodeJS.ProcessEnv = process.env): Settings {
  return readVariables(variables, environment);
}

/** An empty variable counts as unset. Errors name the variable and never its value, which may be a secret. */
export function readVariables<T>(schema: z.ZodType<T>, environment: NodeJS.ProcessEnv = process.env): T {
  const given = Object.entries(environment).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  throw new Error(result.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join('\n'));
}
