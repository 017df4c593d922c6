import { decodeText } from '../../../platform/html/decode.js';
import { SelectorTooCostly } from '../../../platform/html/selectors.js';
import { PageTooComplex } from '../../../platform/html/tree.js';
import { randomId } from '../../../platform/primitives/ids.js';
import type { WatchedItems, WatchedPage } from '../../feeds/watching/watch.queries.js';
import { parsePage } from '../extraction/dom/parse-page.js';
import { readStructuredData } from '../extraction/metadata/structured-data.js';
import { findTitle } from '../extraction/metadata/title.js';
import { PageError } from '../fetching/page-error.js';
import { checkPageBytes, isPdf, mayBePage } from '../fetching/page-type.js';
import { describeChange } from './changes/describe-change.js';
import { linkItems } from './links.js';
import { select } from './select.js';
import { Unwatchable } from './unwatchable.js';
import { mainText, selectedText } from './watched-text.js';

type Request = WatchedPage & { now: number };

/** The text is stored again with each change. */
const MAX_TEXT_LENGTH = 200_000;
const PLAIN_TEXT = /^\s*(?:text\/(?:plain|markdown|csv)|application\/json)\b/i;

/** For a worker thread, from which an error would come back without its class. */
export function readWatchedPage(request: Request): WatchedItems | { unreadable: string } {
  try {
    return PLAIN_TEXT.test(request.contentType ?? '') ? readPlainText(request) : readHtml(request);
  } catch (error) {
    const isExplained = [Unwatchable, PageTooComplex, PageError, SelectorTooCostly].some(
      (type) => error instanceof type,
    );
    if (isExplained) return { unreadable: (error as Error).message };
    throw error;
  }
}

function readPlainText(request: Request): WatchedItems {
  const { bytes, contentType, url, watch } = request;
  if (watch.selector) throw new Unwatchable('The address gives plain text, in which a selector matches nothing.');
  return changeFeed(request, nameOf(url), decodeText(bytes, contentType));
}

function readHtml(request: Request): WatchedItems {
  const { url, contentType, watch, baseline } = request;
  const bytes = Buffer.from(request.bytes.buffer, request.bytes.byteOffset, request.bytes.length);
  if (!mayBePage(contentType) || isPdf(bytes, contentType)) {
    throw new Unwatchable('The address gives neither a web page nor plain text.');
  }
  checkPageBytes(bytes, contentType);
  const html = decodeText(bytes, contentType);
  const page = parsePage(html);
  const title = findTitle(page, readStructuredData(page), url).title || nameOf(url);
  if (watch.selector === null) return changeFeed(request, title, mainText(page, url));

  const selection = select(html, watch.selector);
  if (watch.kind === 'links') return { feed: jsonFeed(title, url, linkItems(selection, url)) };
  const text = selectedText(selection.matches);
  // Later on, no text is a change like any other: a notice may have been taken down.
  if (text === '' && baseline === undefined) throw new Unwatchable('What the selector matches has no text.');
  return changeFeed(request, title, text);
}

function changeFeed({ url, baseline, now }: Request, title: string, written: string): WatchedItems {
  const lines = written.split(/[\r\n]+/).map((line) => line.trim());
  const text = lines.filter(Boolean).join('\n').toWellFormed();
  if (text.length > MAX_TEXT_LENGTH) {
    const limit = MAX_TEXT_LENGTH.toLocaleString('en');
    throw new Unwatchable(`The watched text has more than ${limit} characters. Narrow it with a selector.`);
  }
  if (baseline === undefined) return { feed: jsonFeed(title, url, []), baseline: text };
  const change = describeChange(baseline, text, now);
  if (!change) return { feed: jsonFeed(title, url, []) };
  const item = {
    id: randomId('change'),
    url,
    title: `${title}: ${change.summary}`,
    content_html: change.html,
    date_published: new Date(now).toISOString(),
  };
  return { feed: jsonFeed(title, url, [item]), baseline: text };
}

const nameOf = (url: string): string => url.replace(/^https?:\/\/|[?#].*/g, '');

const jsonFeed = (title: string, url: string, items: object[]): string =>
  JSON.stringify({ version: 'https://jsonfeed.org/version/1.1', title, home_page_url: url, items });
