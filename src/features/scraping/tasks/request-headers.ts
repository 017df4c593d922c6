import { z } from 'zod';

const MAX_HEADERS = 50;
const MAX_CHARACTERS = 16 * 1024;
const NAME = /^[\w!#$%&'*+.^`|~-]{1,100}$/;
/** These describe the connection or the bytes on it, which Feedlog manages. */
const RESERVED =
  /^(?:host|connection|keep-alive|upgrade|te|trailer|expect|range|proxy-.*|(?:accept|content|transfer)-encoding|content-length)$/i;

/** No message quotes a value, or a malformed name, which may be a whole header with its secret. */
function faultOf(headers: Record<string, string>): string | undefined {
  const names = Object.keys(headers);
  if (names.length > MAX_HEADERS) return `must be at most ${MAX_HEADERS}`;
  if (Object.entries(headers).flat().join('').length > MAX_CHARACTERS) {
    return `must be at most ${MAX_CHARACTERS} characters in all`;
  }
  if (!names.every((name) => NAME.test(name))) return 'must map names to values, as in {"Cookie": "session=1"}';
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length) return 'must name each header once';
  const reserved = names.find((name) => RESERVED.test(name));
  if (reserved) return `${reserved} is set by Feedlog`;
  const malformed = names.find((name) => /[^\t -~]/.test(headers[name] ?? ''));
  return malformed && `the value of ${malformed} must be one line of ASCII`;
}

export const requestHeaders = z.record(z.string(), z.string()).superRefine((headers, context) => {
  const fault = faultOf(headers);
  if (fault) context.addIssue(fault);
});
