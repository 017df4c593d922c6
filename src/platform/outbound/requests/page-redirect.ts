import { Parser } from 'htmlparser2';

/** Only this much of a page is looked at, since that happens on the main thread. */
const SCANNED_BYTES = 16 * 1024;
/** A page with no more text than this only says where its content has gone. */
const STUB_CHARACTERS = 400;
const INSTANT_SECONDS = 1;
const REFRESH = /^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(['"]?)(.+)/is;
const SCRIPTED =
  /^\s*(?:(?:window|document|top|self)\.)?location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*(['"])([^'"\\]+)\1\)?[;\s]*$/;

/**
 * Where an HTML page sends a browser next, as written: by an instant refresh, or in a stub also by a slow one, by one in
 * `noscript` or by a script that does nothing else. Pages with content use those for reloading, or for a plainer version.
 */
export function pageRedirect(body: Buffer, refreshHeader: string | undefined): string | undefined {
  const html = body.toString('latin1', 0, SCANNED_BYTES);
  if (!refreshHeader && !/refresh|location/i.test(html)) return undefined;
  const redirects = refreshHeader ? refreshIn(refreshHeader, false) : [];
  const open: string[] = [];
  let [characters, scriptTarget] = [0, undefined as string | undefined];
  new Parser({
    onopentag(name, attributes) {
      open.push(name);
      if (name === 'meta' && attributes['http-equiv']?.trim().toLowerCase() === 'refresh')
        redirects.push(...refreshIn(attributes.content ?? '', open.includes('noscript')));
    },
    onclosetag: () => open.pop(),
    ontext(text) {
      if (open.at(-1) === 'script') scriptTarget ??= SCRIPTED.exec(text)?.[2];
      else if (open.at(-1) !== 'style') characters += text.trim().length;
    },
  }).end(html);
  const isStub = body.length <= SCANNED_BYTES && characters <= STUB_CHARACTERS;
  return (
    redirects.find(({ isInstant }) => isInstant)?.target ??
    (isStub ? (redirects[0]?.target ?? scriptTarget) : undefined)
  );
}

function refreshIn(value: string, inNoscript: boolean): { target: string; isInstant: boolean }[] {
  const [, seconds, quote, rest = ''] = REFRESH.exec(value) ?? [];
  const target = (quote ? rest.split(quote)[0] : rest)?.trim();
  return target ? [{ target, isInstant: Number(seconds) <= INSTANT_SECONDS && !inNoscript }] : [];
}
