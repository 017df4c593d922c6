import { decodeHTMLStrict } from 'entities';
import { Parser } from 'htmlparser2';
import { withoutControls } from '../../html/characters.js';
import { decodeText } from '../../html/decode.js';
import { parseFeedAddress } from '../feed-address.js';
import { expandEntities } from '../parsing/declared-entities.js';
import { MAX_DEPTH, Unreadable } from '../parsing/limits.js';

export interface OpmlList {
  /** Each `url` is as the file has it, credentials included, and `parseFeedAddress` accepts it. */
  feeds: { url: string; name: string | null; category: string | null }[];
  categories: string[];
  skipped: { url: string; reason: string }[];
}

type Attributes = Partial<Record<string, string>>;

interface Folder {
  name: string;
  holdsFeeds: boolean;
  holdsFolders: boolean;
}

const MAX_ECHO = 500;
const MAX_OUTLINES = 100_000;
const FEED_TYPES = new Set(['rss', 'atom', 'rdf', 'feed', 'json']);

/** Reads a subscription list. A feed's category is the innermost folder that holds it. */
export function readOpml(bytes: Uint8Array): OpmlList | { unreadable: string } {
  const text = decodeText(bytes, undefined);
  const start = text.search(/<opml[\s/>]/i);
  if (start < 0) {
    return { unreadable: text.trim() ? 'The file is not OPML: it has no <opml> element.' : 'The file is empty.' };
  }
  try {
    return readOutlines(expandEntities(text.slice(0, start), text.slice(start)));
  } catch (error) {
    if (error instanceof Unreadable) return { unreadable: error.message };
    throw error;
  }
}

function readOutlines(xml: string): OpmlList {
  const list = new ListBuilder();
  let depth = 0;
  let ends = 0;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > MAX_DEPTH)
          throw new Unreadable(`The file is nested more than ${MAX_DEPTH.toLocaleString('en')} levels deep.`);
        if (name === 'outline') list.open(attributes);
      },
      onclosetag(name, isImplied) {
        depth--;
        if (name === 'outline') list.close();
        if (name === 'opml' && !isImplied) ends++;
      },
    },
    { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true, decodeEntities: false },
  );
  parser.end(xml);
  if (ends === 0) throw new Unreadable('The file is cut off before its closing </opml>.');
  return list.finish();
}

class ListBuilder {
  private readonly feeds: OpmlList['feeds'] = [];
  private readonly skipped: OpmlList['skipped'] = [];
  private readonly folders: Folder[] = [];
  /** For each open outline, the folder that its children are in. */
  private readonly path: (Folder | undefined)[] = [];

  open(attributes: Attributes): void {
    if (this.feeds.length + this.skipped.length + this.folders.length >= MAX_OUTLINES) {
      throw new Unreadable(`The file has more than ${MAX_OUTLINES.toLocaleString('en')} outlines.`);
    }
    const value = (name: string): string | null =>
      withoutControls(decodeHTMLStrict(attributes[name] ?? '')).trim() || null;
    const name = value('text') ?? value('title');
    const isFeedType = FEED_TYPES.has(value('type')?.toLowerCase() ?? '');
    const url = value('xmlurl') ?? (isFeedType ? value('url') : null);
    const page = value('htmlurl') ?? value('url');
    let folder = this.path.at(-1);

    if (url !== null) this.addFeed(url, name, folder, value('category'));
    else if (isFeedType || page !== null) this.skip(page ?? name ?? '', 'The row has no feed address (xmlUrl).');
    else if (name !== null) {
      if (folder) folder.holdsFolders = true;
      folder = { name, holdsFeeds: false, holdsFolders: false };
      this.folders.push(folder);
    }
    this.path.push(folder);
  }

  close(): void {
    this.path.pop();
  }

  /** A folder that only groups other folders is no category. */
  finish(): OpmlList {
    const folders = this.folders.filter(({ holdsFeeds, holdsFolders }) => holdsFeeds || !holdsFolders);
    const names = [...folders.map(({ name }) => name), ...this.feeds.flatMap(({ category }) => category ?? [])];
    return { feeds: this.feeds, categories: [...new Set(names)], skipped: this.skipped };
  }

  /** Flat lists name a feed's folder in an attribute, as paths between commas. */
  private addFeed(url: string, name: string | null, folder: Folder | undefined, paths: string | null): void {
    const address = parseFeedAddress(url);
    if ('invalid' in address) {
      this.skip(url, address.invalid);
      return;
    }
    if (folder) folder.holdsFeeds = true;
    const category =
      folder?.name ??
      paths
        ?.split(',')[0]
        ?.split('/')
        .findLast((part) => part.trim())
        ?.trim() ??
      null;
    // A reader that had no title for a feed writes its address, which may hold a password.
    this.feeds.push({ url, name: address.credentials && name === url ? null : name, category });
  }

  private skip(url: string, reason: string): void {
    this.skipped.push({ url: url.replace(/^([a-z]+:\/\/)?.*@/is, '$1').slice(0, MAX_ECHO), reason });
  }
}
