import { readsDuringIngest } from './busy.js';
import * as core from './core.js';
import { fullText } from './full-text.js';
import { oldFeed, oldUser } from './long-past.js';
import { mixedLoad } from './mixed.js';
import { earlierLists, labels, shares } from './own-lists.js';
import { accountExport, changes, history, undo } from './past.js';
import type { FeedlogRace, Race, Scenario } from './race.js';
import { commonWord, deepPage, opmlExport, readerSync, starred } from './reading.js';
import { rebuild, startUp } from './recovery.js';
import { scrape } from './scrape.js';
import { searchIndex, searchKinds } from './search.js';

const both = (name: string, run: (race: Race) => Promise<void>, about: string): Scenario => ({ name, run, about });
const own = (name: string, run: (race: FeedlogRace) => Promise<void>, about: string): Scenario => ({
  name,
  run,
  about,
  feedlogOnly: true,
});

/** They run in this order on one database. Each needs only the ingest before it. */
export const GROUPS = {
  core: [
    both('ingest', core.coldIngest, 'one user imports 1,000 feeds of 50 entries; always runs'),
    both('unchanged', core.repollUnchanged, 're-poll, all 304'),
    both('changed', core.repollChanged, 're-poll, 2 new entries in each feed'),
    both('fan-out', core.fanOut, '20 more users import the same 100 feeds'),
    both('counters', core.counters, 'unread counters, on 16 connections like every rate'),
    both('unread', core.newestUnread, 'the newest 50 unread'),
    both('feed', core.oneFeed, "one feed's 50 entries, each feed in turn"),
    both('search', core.search, '20 words in turn, each in about 1% of entries'),
    both('mark', core.markOne, '2,000 entries marked read, one a request'),
    both('loop', core.readingLoop, 'mark one, counters, the newest 50 unread, and again'),
    both('mark-all', core.markAll, 'the rest marked read at once'),
  ],
  wide: [
    // First, since the many small events of later rows would flatter its rate.
    own('rebuild', rebuild, 'every projection, search included'),
    both('deep', deepPage, 'the page 90% of the way down all entries'),
    both('starred', starred, 'the newest 50 starred, with one entry in 50 starred'),
    both('common', commonWord, 'search for a word that is in nearly half the entries'),
    own(
      'searches',
      searchKinds,
      'a word in nearly every entry, a phrase, a prefix, an exclusion; a user with 10 feeds',
    ),
    own('index', searchIndex, 'a rebuild of the search index alone'),
    both('greader', readerSync, "an app's first sync: every id, and the text of the tenth that is unread"),
    both('opml', opmlExport, 'the OPML export'),
    own('export', accountExport, "the account's export"),
    own('history', history, "a source's history, and an entry's"),
    own('changes', changes, 'everything from no cursor, then nothing new, then 50 marks'),
    own('undo', undo, 'of marking every entry read'),
    own('labels', labels, 'labelling every tenth entry, counts, a list and a rename; with 10 feeds and with all'),
    own('at', earlierLists, 'counts and a list as they were after every tenth entry was read; likewise'),
    own('shares', shares, 'the newest 50 unread as an Atom feed; likewise'),
    both('mixed', mixedLoad, '200 users with 20 of 200 feeds count, list, mark and search, while 20 feeds change'),
    own('scrape', scrape, '200 pages, with keywords and sentiment but no translation'),
    own('old-feed', oldFeed, 'polls of a feed with 20,000 past entries, against a new one'),
    own('old-user', oldUser, 'clicks of a user with 100,000 past marks, against a new one'),
    both('start-up', startUp, 'from a clean stop to the first page of entries, database included'),
    own('full-text', fullText, 'a new entry in 100 feeds, with keywords and sentiment; on demand; a saved page'),
    // Last, since it may leave its ingest running.
    both('busy', readsDuringIngest, 'reads while another 1,000 feeds are imported, for up to 20 s'),
  ],
};
