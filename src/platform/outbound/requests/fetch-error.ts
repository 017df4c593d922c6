/** Each way that a request can fail, and whether trying again later may help. */
const RETRYABLE = {
  /** The address, or a redirect's target, is not an http or https URL. */
  invalid_url: false,
  /** The host is outside FETCH_NETWORKS. */
  blocked_address: false,
  /** The name did not resolve. Resolvers report an outage as "no such name" too. */
  dns: true,
  /** Refused, unreachable, or closed before any answer. */
  connection: true,
  /** The certificate or the handshake was refused. */
  tls: false,
  timeout: true,
  too_large: false,
  too_many_redirects: false,
  /** The body ended early. */
  cut_off: true,
  /** The answer is not HTTP, or its compression is corrupt. */
  bad_response: false,
} as const;

export type FetchErrorCode = keyof typeof RETRYABLE;
export const FETCH_ERROR_CODES = Object.keys(RETRYABLE) as FetchErrorCode[];

/** A request that got no whole answer. The message names hosts only, as paths and queries can hold secrets. */
export class FetchError extends Error {
  override readonly name = 'FetchError';
  readonly retryable: boolean;

  constructor(
    readonly code: FetchErrorCode,
    message: string,
  ) {
    super(message);
    this.retryable = RETRYABLE[code];
  }
}

export function blockedAddress(host: string): FetchError {
  return new FetchError('blocked_address', `${host} is outside the networks that FETCH_NETWORKS allows.`);
}

export function tooLarge(host: string, maxBytes: number): FetchError {
  return new FetchError('too_large', `The answer from ${host} is over the limit of ${maxBytes} bytes.`);
}

/** Names the cause of an error from a socket or from undici. */
export function toFetchError(error: unknown, host: string, stage: 'requesting' | 'reading' = 'requesting'): FetchError {
  if (error instanceof FetchError) return error;
  const { name, code = name, syscall, message } = error as NodeJS.ErrnoException;
  if (stage === 'reading' && name !== 'HTTPParserError')
    return new FetchError('cut_off', `The answer from ${host} was cut off before its end.`);
  if (syscall === 'getaddrinfo') return new FetchError('dns', `The name ${host} could not be resolved (${code}).`);
  if (/TIMEOUT|ETIMEDOUT/.test(code)) return new FetchError('timeout', `Connecting to ${host} timed out.`);
  if (/CERT|SSL|TLS|UNABLE_TO_|INVALID_CA|INVALID_PURPOSE|EPROTO$/.test(code)) {
    return new FetchError('tls', `No secure connection to ${host} could be made (${code}).`);
  }
  if (
    /HTTPParserError|HeadersOverflowError|HPE_|CONTENT_LENGTH_MISMATCH/.test(name + code) ||
    /^bad (response|upgrade)$/.test(message)
  ) {
    return new FetchError('bad_response', `${host} did not answer in valid HTTP: ${message}`);
  }
  const cause = code === 'UND_ERR_SOCKET' ? message : code;
  return new FetchError('connection', `The connection to ${host} failed (${cause}).`);
}
