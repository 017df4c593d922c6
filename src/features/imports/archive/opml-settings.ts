// The settings that Miniflux and FreshRSS write into OPML, as Feedlog's settings and rules.
import type { Opml } from '../../feeds/opml/opml.queries.js';
import { addressOf, type Archive, type ArchivedFeed, archiveOf, type Fields, keyOf } from './archive.js';

/** A setting as Feedlog has it, and what of it Feedlog lacks. */
interface Translation extends Pick<ArchivedFeed, 'settings'> {
  rules?: Fields[];
  lacking?: string[];
}

/** The fields of Miniflux's filter rules that a pattern can match. */
const FIELDS = new Map([
  ['EntryTitle', 'title'],
  ['EntryURL', 'url'],
  ['EntryCommentsURL', 'commentsUrl'],
  ['EntryAuthor', 'author'],
  ['EntryTag', 'tag'],
  ['EntryContent', 'content'],
]);

/** What Miniflux's block list and keep list look at. */
const LIST_FIELDS = ['title', 'url', 'author', 'tag'];

const isOn = (value: string): boolean => /^(true|t|1)$/i.test(value);
const lacking = (why: string) => (): Translation => ({ lacking: [why] });
const lackingIfOn =
  (why: string) =>
  (value: string): Translation => ({ lacking: isOn(value) ? [why] : [] });

const TRANSLATIONS: Record<string, (value: string) => Translation> = {
  'miniflux:crawler': (value) => (isOn(value) ? { settings: { fullText: true } } : {}),
  'miniflux:disabled': (value) => (isOn(value) ? { settings: { paused: true } } : {}),
  'miniflux:userAgent': (userAgent) => ({ settings: { userAgent } }),
  'miniflux:blocklistRules': (regex) => ({ rules: [block({ field: LIST_FIELDS, regex })] }),
  'miniflux:keeplistRules': (regex) => ({ rules: [keepOnly([{ field: LIST_FIELDS, regex }])] }),
  'miniflux:blockFilterEntryRules': (lines) => {
    const { patterns, lacking } = readFilters(lines);
    return { rules: patterns.map(block), lacking };
  },
  'miniflux:keepFilterEntryRules': (lines) => {
    const { patterns, lacking } = readFilters(lines);
    // With only some of its exceptions, the rule would mute entries that the user wants.
    return lacking.length > 0 ? { lacking } : { rules: [keepOnly(patterns)] };
  },
  'miniflux:scraperRules': lacking("Feedlog finds a page's main content without selectors"),
  'miniflux:rewriteRules': lacking('Feedlog does not rewrite entries'),
  'miniflux:urlRewriteRules': lacking('Feedlog does not rewrite links'),
  'miniflux:ignoreHTTPCache': lackingIfOn('Feedlog always makes conditional requests'),
  'miniflux:fetchViaProxy': lackingIfOn("the operator's FETCH_PROXY applies to all feeds or to none"),
  'miniflux:noMediaPlayer': lackingIfOn('Feedlog has no such setting'),
  'miniflux:hideGlobally': lackingIfOn('every source shows in the list of all entries'),
  'miniflux:allowSelfSignedCertificates': lackingIfOn('Feedlog always checks certificates'),
  'miniflux:disableHTTP2': lackingIfOn('Feedlog has no such setting'),
  'miniflux:ignoreEntryUpdates': lackingIfOn('Feedlog stores edits, and keeps the earlier text in the history'),
  'frss:CURLOPT_USERAGENT': (userAgent) => ({ settings: { userAgent } }),
  'frss:CURLOPT_COOKIE': (cookie) => ({ settings: { cookie } }),
  'frss:cssFullContent': () => ({
    settings: { fullText: true },
    lacking: ['full text is on, but Feedlog finds it without the selector'],
  }),
  'frss:filtersActionRead': lacking("FreshRSS's search language is not Feedlog's. Write it again as a rule"),
};

/** The OPML reader gives names in lower case. */
const SPELLINGS = new Map(Object.keys(TRANSLATIONS).map((name) => [name.toLowerCase(), name]));

function block(pattern: Fields): Fields {
  return { name: 'Blocked in Miniflux', pattern, actions: { read: true } };
}

function keepOnly(except: Fields[]): Fields {
  return { name: 'Not kept in Miniflux', except, actions: { read: true } };
}

/** Each line is `FIELD=PATTERN`. */
function readFilters(lines: string): { patterns: Fields[]; lacking: string[] } {
  const filters = { patterns: [] as Fields[], lacking: [] as string[] };
  for (const line of lines.split('\n').filter((each) => each.trim())) {
    const [, name = '', regex = ''] = /^(\w+)\s*=(.*)$/s.exec(line.trim()) ?? [];
    const field = FIELDS.get(name);
    if (field) filters.patterns.push({ field, regex: regex.trim() });
    else filters.lacking.push(`no rule can say ${line.trim().slice(0, 200)}`);
  }
  return filters;
}

/** A report names a setting but not its value, which may be a secret. */
export function fromOpml({ feeds, categories, skipped }: Opml): Archive {
  const archive = archiveOf({ categories, skipped: [...skipped] });
  for (const { foreignSettings = {}, ...row } of feeds) {
    const feed: ArchivedFeed = row;
    const url = addressOf(row.url) ?? '';
    for (const [written, value] of Object.entries(foreignSettings)) {
      const name = SPELLINGS.get(written) ?? written;
      // Miniflux does not look at the keep list of a feed that has keep filters.
      if (name === 'miniflux:keeplistRules' && 'miniflux:keepfilterentryrules' in foreignSettings) continue;
      const translation = (TRANSLATIONS[name] ?? lacking('Feedlog has no such setting'))(value);
      feed.settings = { ...feed.settings, ...translation.settings };
      for (const fields of translation.rules ?? [])
        archive.rules.push({ feed: keyOf(feed), fields, appliesToOldEntries: true });
      for (const why of translation.lacking ?? [])
        archive.skipped.push({ url, reason: `The setting ${name} is left out: ${why}.` });
    }
    archive.feeds.push(feed);
  }
  return archive;
}
