import { redactErrorText } from './redact.js';

/** A refusal that the caller can act on. Its message becomes the `detail` of an RFC 9457 problem document. */
export abstract class Problem extends Error {
  abstract readonly status: number;
  readonly retryAfterSeconds?: number;
}

export class Invalid extends Problem {
  readonly status = 400;
}

export class Unauthorised extends Problem {
  readonly status = 401;
}

export class Forbidden extends Problem {
  readonly status = 403;
}

export class NotFound extends Problem {
  readonly status = 404;
}

export class Conflict extends Problem {
  readonly status = 409;
}

export class Gone extends Problem {
  readonly status = 410;
}

export class PreconditionFailed extends Problem {
  readonly status = 412;
}

export class Unprocessable extends Problem {
  readonly status = 422;
}

export class TooMany extends Problem {
  readonly status = 429;

  constructor(
    message: string,
    override readonly retryAfterSeconds: number,
  ) {
    super(message);
  }
}

/** A database is down, a read model is behind, or the server is overloaded. The same call may work later. */
export class Unavailable extends Problem {
  readonly status = 503;
  override readonly retryAfterSeconds = 2;
}

/** An error's message, safe to store or to log. */
export function messageOf(error: unknown): string {
  return redactErrorText(error instanceof Error ? error.message : String(error));
}
