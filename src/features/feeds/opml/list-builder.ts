import { decodeHTMLStrict } from 'entities';
import { withoutControls } from '../../../platform/html/characters.js';
import { parseFeedAddress } from '../feed/feed-address.js';
import { shortened } from '../parsing/fields.js';
import { Unreadable } from '../parsing/limits.js';
import { parseWatch } from '../watching/parse-watch.js';
import { sourceKey, type Watch } from '../watching/watch.js';
import { categoryInAttribute, chooseCategories, isCatchAll, type Listing } from './categories.js';
import { NAMESPACES } from './namespace.js';

export interface OpmlList {
  /** Each `url` is as the file has it, credentials included, and `parseFeedAddress` accepts it. A feed's rows all have one category. */
  feeds: {
    url: string;
    name: string | null;
    category: string | null;
    /** Set if the row asks for full text. The names are unchecked. */
    stages?: string[];
    watch?: Watch;
    /** The attributes of Miniflux and FreshRSS, by lower-case names such as `miniflux:crawler`. */
    foreignSettings?: Record<string, string>;
  }[];
  categories: string[];
  skipped: { url: string; reason: string }[];
}

/** An outline with no feed address: a folder, or else a row that has lost its address. */
interface Folder {
  name: string | null;
  parent: Folder | undefined;
  /** What to call it in a report, if it looks like a feed's row. */
  brokenRow: string | null;
  holdsFeeds: boolean;
  holdsFolders: boolean;
}

type Row = Listing & Omit<OpmlList['feeds'][number], 'category'>;

const MAX_OUTLINES = 100_000;
const MAX_REPORTED_URL_LENGTH = 500;
/** The same limit as for a name given through the API. */
const MAX_NAME_LENGTH = 500;
const FEED_TYPES = new Set(['rss', 'atom', 'rdf', 'feed', 'json']);

/** Sorts outlines, as they open and close, into feeds, categories and bad rows. */
export class ListBuilder {
  private readonly rows: Row[] = [];
  private readonly skipped: OpmlList['skipped'] = [];
  private readonly folders: Folder[] = [];
  /** For each open outline, the folder that its children are in. */
  private readonly path: (Folder | undefined)[] = [];
  private outlines = 0;
  /** The file's prefix for each usual one. */
  private readonly prefixes = { feedlog: 'feedlog', miniflux: 'miniflux', frss: 'frss' };

  /** Takes the root's attributes: a tool that rewrites XML may have given a namespace another prefix. */
  openRoot(attributes: Record<string, string>): void {
    for (const [name, value] of Object.entries(attributes)) {
      const usual = (Object.keys(NAMESPACES) as (keyof typeof NAMESPACES)[]).find((key) => NAMESPACES[key] === value);
      if (usual && name.startsWith('xmlns:')) this.prefixes[usual] = name.slice('xmlns:'.length);
    }
  }

  open(attributes: Partial<Record<string, string>>): void {
    if (++this.outlines > MAX_OUTLINES) {
      throw new Unreadable(`The file has more than ${MAX_OUTLINES.toLocaleString('en')} outlines.`);
    }
    const value = (name: string): string | null => attributeText(attributes[name] ?? '');
    const name = value('text') ?? value('title');
    const isFeedType = FEED_TYPES.has(value('type')?.toLowerCase() ?? '');
    const url = value('xmlurl') ?? (isFeedType ? value('url') : null);
    const page = value('htmlurl') ?? value('url');
    // A missing quote turns a value into the name of an attribute.
    const looksLikeRow =
      isFeedType || page !== null || Object.keys(attributes).some((key) => /^xmlurl$|["']/.test(key));

    let folder = this.path.at(-1);
    if (url !== null) {
      const ownAttribute = (key: string): string | null => value(`${this.prefixes.feedlog}:${key}`);
      const stages =
        ownAttribute('stages')?.match(/[^\s,]+/g) ?? (ownAttribute('fulltext') === 'true' ? [] : undefined);
      const attribute = shortName(categoryInAttribute(value('category') ?? ''));
      const foreignSettings = this.foreignSettingsIn(attributes);
      const parsed = parseWatch(ownAttribute('kind') ?? 'feed', ownAttribute('selector'));
      // A name that was edited in the file is the user's choice.
      if ('invalid' in parsed) this.skip(url, `feedlog:${parsed.invalid}`);
      else
        this.addFeed(
          {
            url,
            name: name === ownAttribute('feedtitle') ? null : name,
            attribute,
            stages,
            watch: parsed.watch,
            foreignSettings,
          },
          folder,
        );
    } else if (name !== null || looksLikeRow) {
      folder = {
        name: shortName(name),
        parent: folder,
        brokenRow: looksLikeRow ? (page ?? name ?? '') : null,
        holdsFeeds: false,
        holdsFolders: false,
      };
      this.folders.push(folder);
    }
    this.path.push(folder);
  }

  close(): void {
    this.path.pop();
  }

  finish(): OpmlList {
    for (const { parent, brokenRow, holdsFeeds, holdsFolders } of this.folders.toReversed()) {
      if (parent && (brokenRow === null || holdsFeeds || holdsFolders)) parent.holdsFolders = true;
    }
    const chosen = chooseCategories(this.rows);
    const used = new Set(chosen.values());
    const categories = new Set<string>();
    for (const { name, brokenRow, holdsFeeds, holdsFolders } of this.folders) {
      // A folder that only groups other folders is no category.
      if (holdsFolders && !holdsFeeds) continue;
      if (brokenRow !== null && !holdsFeeds) this.skip(brokenRow, 'The row has no feed address (xmlUrl).');
      else if (name !== null && (used.has(name) || !holdsFeeds || !isCatchAll(name))) categories.add(name);
    }
    for (const name of used) if (name !== null) categories.add(name);
    const feeds = this.rows.map(({ address, url, name, stages, watch, foreignSettings }) => ({
      url,
      name,
      category: chosen.get(address) ?? null,
      stages,
      watch,
      foreignSettings,
    }));
    return { feeds, categories: [...categories], skipped: this.skipped };
  }

  private foreignSettingsIn(attributes: Partial<Record<string, string>>): Row['foreignSettings'] {
    const settings = Object.entries(attributes).flatMap(([name, written = '']) => {
      const reader = (['miniflux', 'frss'] as const).find((usual) => name.startsWith(`${this.prefixes[usual]}:`));
      const value = reader && attributeText(written);
      return value ? [[reader + name.slice(name.indexOf(':')), value] as const] : [];
    });
    return settings.length > 0 ? Object.fromEntries(settings) : undefined;
  }

  private addFeed(row: Omit<Row, 'address' | 'folder'>, folder: Folder | undefined): void {
    const { url, name } = row;
    if (folder) folder.holdsFeeds = true;
    const address = parseFeedAddress(url);
    if ('invalid' in address) this.skip(url, address.invalid);
    // A reader that had no title for a feed writes its address, which may hold a password.
    else
      this.rows.push({
        ...row,
        address: sourceKey({ url: address.url, watch: row.watch }),
        name: address.credentials && name === url ? null : shortName(name),
        folder: folder?.name ?? null,
      });
  }

  /** The report leaves out all that could be a user name or a password. */
  private skip(url: string, reason: string): void {
    this.skipped.push({ url: url.replace(/^([a-z]+:\/\/)?.*@/is, '$1').slice(0, MAX_REPORTED_URL_LENGTH), reason });
  }
}

function shortName(name: string | null): string | null {
  return shortened(name, MAX_NAME_LENGTH);
}

function attributeText(written: string): string | null {
  return withoutControls(decodeHTMLStrict(written.replace(/\r\n|[\t\n\r]/g, ' '))).trim() || null;
}
