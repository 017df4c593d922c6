import { unescape } from 'node:querystring';

interface TypedAddress {
  url: string;
  credentials: { username: string; password: string } | null;
  /** The address named neither http nor https, so http is worth a try if https fails. */
  schemeGuessed: boolean;
}

const MAX_LENGTH = 4_096;
const INVISIBLE = /[\u200b-\u200f\u202a-\u202e\u2060\ufeff]/g;
const WRAPPED = /^<(.*)>$|^["“'](.*)["”']$/s;
const READER_SCHEME = /^(?:feeds?|rss|itpc|pcast|podcast|view-source):(?:\/\/(?=https?:)|(?=https?:|\/\/))/i;
const WEB_SCHEME = /^https?:/i;
// `example.com:8080` and `name:password@example.com` have a colon too.
const OTHER_SCHEME = /^(?:[a-z][a-z\d+.-]*:(?:\/|(?!\d+(?:[/?#]|$))[^@]*$)|(?:mailto|javascript|data):)/i;

// A path, or one bare word.
const NO_HOST = /^(?:\/(?!\/)|[.\\?#]|(?!localhost$)[^./:]+$)/i;
const HOST = /^(?:\[|[\w-]+(?:\.[\w-]+)*\.?$)/;

/** Reads a feed's address as people type or paste it. A refusal never repeats it, for it may hold a password. */
export function parseFeedAddress(typed: string): TypedAddress | { invalid: string } {
  const tooLong = { invalid: `The address is longer than ${MAX_LENGTH.toLocaleString('en')} characters.` };
  if (typed.length > MAX_LENGTH) return tooLong;
  const text = typed
    .replace(INVISIBLE, '')
    .trim()
    .replace(WRAPPED, '$1$2')
    .trim()
    .replace(READER_SCHEME, '')
    .replace(/^(https?)\/\//i, '$1://');
  if (text === '') return { invalid: 'The address is empty.' };

  const schemeGuessed = !WEB_SCHEME.test(text);
  if (schemeGuessed && OTHER_SCHEME.test(text)) return { invalid: 'The address must be an http or https one.' };
  if (NO_HOST.test(text)) return { invalid: 'The address has no host name.' };
  const url = URL.parse(schemeGuessed ? `https://${text}` : text);
  if (url === null || !HOST.test(url.hostname)) {
    return {
      invalid: 'The address has no valid host name and port. In a password, write / as %2F, ? as %3F and # as %23.',
    };
  }

  const { username, password } = url;
  const credentials = username || password ? { username: unescape(username), password: unescape(password) } : null;
  url.username = url.password = url.hash = '';
  return url.href.length > MAX_LENGTH ? tooLong : { url: url.href, credentials, schemeGuessed };
}
