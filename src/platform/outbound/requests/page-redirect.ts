import { Parser } from 'htmlparser2';
import { decodeText } from '../../html/decode.js';
import { webUrl } from './http-request.js';

/** Pages are looked at on the main thread, so a larger one is no stub, and only its start is read. */
const STUB_BYTES = 128 * 1024;
const START_BYTES = 16 * 1024;
/** A page with no more text and tags than this only says where its content has gone. */
const STUB_CHARACTERS = 400;
const STUB_TAGS = 1000;
const INSTANT_SECONDS = 1;
const REFRESH = /^\s*([\d.]+)(?:\s*[;,\s]\s*(?:url\s*=\s*)?(['"]?)(.*))?$/is;
const SCRIPTED =
  /^\s*(?:(?:window|document|top|self)\.)?location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*(['"])([^'"\\]+)\1\)?[;\s]*$/;

interface DownloadedPage {
  url: string;
  body: Buffer;
  headers: Record<string, string | undefined>;
}

interface Refresh {
  /** Empty for the page itself. */
  target: string;
  isInstant: boolean;
  inNoscript: boolean;
}

interface Signs {
  refreshes: Refresh[];
  scriptTarget?: string;
  base?: string;
  loadsScripts: boolean;
  isShort: boolean;
}

/**
 * Where an HTML page sends a browser next, which may be the page itself: by an instant refresh, or in a stub also by a
 * slow one, by one in `noscript` or by a script that does nothing else. Pages with content use those for reloading, or
 * for a plainer version. So does an application's empty shell, which gets its content from the scripts that it loads.
 */
export function pageRedirect({ url, body, headers }: DownloadedPage): URL | undefined {
  const isSmall = body.length <= STUB_BYTES;
  // Cut at a tag, so as not to split a character.
  const start = isSmall ? body : body.subarray(0, body.lastIndexOf('>', START_BYTES) + 1);
  if (!headers.refresh && !/refresh|location/i.test(start.toString('latin1'))) return undefined;
  const { refreshes, scriptTarget, base, loadsScripts, isShort } = signsIn(decodeText(start, headers['content-type']));
  // Header bytes arrive as Latin-1.
  refreshes.unshift(...refreshIn(Buffer.from(headers.refresh ?? '', 'latin1').toString(), false));

  const isStub = isSmall && isShort;
  const target =
    refreshes.find(({ isInstant, inNoscript }) => isInstant && !inNoscript)?.target ??
    (isStub
      ? (refreshes.find((each) => each.target && !(each.inNoscript && loadsScripts))?.target ?? scriptTarget)
      : undefined);
  if (target === undefined) return undefined;
  const page = new URL(url);
  const next = target === '' ? page : URL.parse(target, (webUrl(base ?? '', page) ?? page).href);
  // A browser hands an address such as `app://open` to another program, and goes on showing the page.
  return next && (isStub || webUrl(next.href)) ? next : undefined;
}

function signsIn(html: string): Signs {
  const signs: Signs = { refreshes: [], loadsScripts: false, isShort: true };
  const open: string[] = [];
  let [characters, tags] = [0, 0];
  const endStub = (): void => {
    signs.isShort = false;
    if (parser.startIndex > START_BYTES) parser.pause();
  };
  const parser = new Parser({
    onopentag(name, attributes) {
      open.push(name);
      if (++tags > STUB_TAGS) endStub();
      if (name === 'base') signs.base ??= attributes.href;
      if (name === 'script' && attributes.src) signs.loadsScripts = true;
      const isRefresh = name === 'meta' && attributes['http-equiv']?.trim().toLowerCase() === 'refresh';
      if (isRefresh && !open.includes('template'))
        signs.refreshes.push(...refreshIn(attributes.content ?? '', open.includes('noscript')));
    },
    onclosetag: () => open.pop(),
    ontext(text) {
      if (open.at(-1) === 'script') signs.scriptTarget ??= SCRIPTED.exec(text)?.[2];
      else if (open.at(-1) !== 'style') characters += text.trim().length;
      if (characters > STUB_CHARACTERS) endStub();
    },
  });
  parser.end(html);
  return signs;
}

function refreshIn(value: string, inNoscript: boolean): Refresh[] {
  const [, seconds, quote, rest = ''] = REFRESH.exec(value) ?? [];
  const target = (quote ? rest.split(quote)[0] : rest)?.trim() ?? '';
  return seconds ? [{ target, isInstant: Number(seconds) <= INSTANT_SECONDS, inNoscript }] : [];
}
