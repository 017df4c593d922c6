import type { z } from 'zod';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import type { Caller } from '../../../platform/http/access.js';
import { Invalid, Problem } from '../../../platform/primitives/problems.js';
import type { Skipped } from '../archive/archive.js';
import { patiently } from '../archive/patiently.js';

/** What a step needs of the import that it is part of. Without `signal`, a caller is waiting, so nothing is tried again. */
export interface Importing {
  caller: Caller;
  signal?: AbortSignal;
  skip(skipped: Skipped): void;
}

/** Runs one part of an import. A refusal leaves only that part out, and is reported. */
export async function orSkip<Result>(
  importing: Importing,
  { url, what }: { url: string; what: string },
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await (importing.signal ? patiently(work, importing.signal) : work());
  } catch (error) {
    if (!(error instanceof Problem) || error instanceof StreamErased || error.status >= 500) throw error;
    importing.skip({ url, reason: `${what} is left out: ${error.message}` });
    return undefined;
  }
}

/** Checks imported fields as the route that takes them does. */
export function validated<Schema extends z.ZodType>(schema: Schema, fields: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(fields);
  if (!error) return data;
  throw new Invalid(
    error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': ')).join('; '),
  );
}
