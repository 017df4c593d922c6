// The settings that Miniflux and FreshRSS write into OPML, as Feedlog's settings and rules.
import type { Opml } from '../../feeds/opml/opml.queries.js';
import { addressOf, type Archive, type ArchivedFeed, archiveOf, type Fields, keyOf } from './archive.js';

/** A setting as Feedlog has it, and what of it Feedlog lacks. */
interface Translation extends Pick<ArchivedFeed, 'settings' | 'stages'> {
  rules?: Fields[];
  lacking?: string[];
}

/** The fields of Miniflux's filter rules that a pattern can match. */
const FIELDS = new Map([
  ['EntryTitle', 'title'],
  ['EntryURL', 'url'],
  ['EntryAuthor', 'author'],
  ['EntryTag', 'tag'],
  ['EntryContent', 'content'],
]);

const isOn = (value: string): boolean => /^(true|t|1)$/i.test(value);
const lacking = (why: string) => (): Translation => ({ lacking: [why] });
const lackingIfOn =
  (why: string) =>
  (value: string): Translation => ({ lacking: isOn(value) ? [why] : [] });
const NO_KEEP_RULES = 'a rule cannot act on what a pattern does not match. A rule whose q excludes words can';

const TRANSLATIONS: Record<string, (value: string) => Translation> = {
  'miniflux:crawler': (value) => (isOn(value) ? { stages: [] } : {}),
  'miniflux:disabled': (value) => (isOn(value) ? { settings: { paused: true } } : {}),
  'miniflux:userAgent': (userAgent) => ({ settings: { userAgent } }),
  'miniflux:blocklistRules': (regex) => ({
    rules: ['title', 'url', 'author', 'tag'].map((field) => mute(field, regex)),
  }),
  'miniflux:blockFilterEntryRules': blockFilters,
  'miniflux:keeplistRules': lacking(NO_KEEP_RULES),
  'miniflux:keepFilterEntryRules': lacking(NO_KEEP_RULES),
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
    stages: [],
    lacking: ['full text is on, but Feedlog finds it without the selector'],
  }),
  'frss:filtersActionRead': lacking("FreshRSS's search language is not Feedlog's. Write it again as a rule"),
};

/** The OPML reader gives names in lower case. */
const SPELLINGS = new Map(Object.keys(TRANSLATIONS).map((name) => [name.toLowerCase(), name]));

function mute(field: string, regex: string): Fields {
  return { name: `Blocked in Miniflux, by ${field}`, pattern: { field, regex }, actions: { read: true } };
}

/** Each line is `FIELD=PATTERN`. */
function blockFilters(lines: string): Translation {
  const translation = { rules: [] as Fields[], lacking: [] as string[] };
  for (const line of lines.split('\n').filter((each) => each.trim())) {
    const [, name = '', regex = ''] = /^\s*(\w+)\s*=(.*)$/s.exec(line) ?? [];
    const field = FIELDS.get(name);
    if (field) translation.rules.push(mute(field, regex.trim()));
    else translation.lacking.push(`no rule can say ${line.trim()}`);
  }
  return translation;
}

/** A report names a setting but not its value, which may be a secret. */
export function fromOpml({ feeds, categories, skipped }: Opml): Archive {
  const archive = archiveOf({ categories, skipped: [...skipped] });
  for (const { foreignSettings = {}, ...row } of feeds) {
    const feed: ArchivedFeed = row;
    const url = addressOf(row.url) ?? '';
    for (const [written, value] of Object.entries(foreignSettings)) {
      const name = SPELLINGS.get(written) ?? written;
      const translation = (TRANSLATIONS[name] ?? lacking('Feedlog has no such setting'))(value);
      feed.stages ??= translation.stages;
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
