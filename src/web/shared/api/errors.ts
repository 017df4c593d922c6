/** The server refused a request. The message is the `detail` of its problem document. */
export class ApiError extends Error {
  /** Feedlog's own refusals all have a problem document. */
  readonly isFromProxy: boolean;

  constructor(
    readonly status: number,
    detail?: string,
  ) {
    super(detail ?? `The server answered ${status}.`);
    this.isFromProxy = detail === undefined;
  }
}

/** No answer came: the device is offline, or the server is down or frozen. */
export class Unreachable extends Error {
  override readonly message = 'The server cannot be reached.';
}

/** Whether the same request may succeed later. For a server that is down, a proxy may answer with any status. */
export function isTemporary(error: unknown): boolean {
  if (error instanceof ApiError) return error.isFromProxy || [429, 502, 503, 504].includes(error.status);
  return error instanceof Unreachable;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
