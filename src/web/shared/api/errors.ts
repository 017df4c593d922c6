/** The server refused a request. The message is the `detail` of its problem document. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    detail = `The server answered ${status}.`,
  ) {
    super(detail);
  }
}

/** No answer came: the device is offline, or the server is down or frozen. */
export class Unreachable extends Error {
  override readonly message = 'The server cannot be reached.';
}

/** Whether the same request may succeed later. A proxy answers 502 or 504 for a server that is down. */
export function isTemporary(error: unknown): boolean {
  return error instanceof Unreachable || (error instanceof ApiError && [429, 502, 503, 504].includes(error.status));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
