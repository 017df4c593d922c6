/** One line of the table. A ratio says how many times better Feedlog is, so above 1 is always a win. */
export interface Line {
  label: string;
  /** The meter's row, and the figure in it. */
  from: [row: string, figure: string];
  /** More is better for a rate, whose unit ends in "/s", and less for all else. */
  unit: string;
  /** The least ratio to Miniflux, and the one to aim for. */
  must?: number;
  aim?: number;
  /** A bound on Feedlog's own figure. */
  bound?: number;
}

const seconds = (label: string, row: string): Line => ({ label, from: [row, 'wallS'], unit: 's' });
const rate = (label: string, row: string): Line => ({ label, from: [row, 'perSecond'], unit: '/s' });
const ms = (label: string, row: string, figure: string): Line => ({ label, from: [row, figure], unit: 'ms' });
/** "As fast as a new one", with room for noise. */
const slowdown = (label: string, row: string): Line => ({ label, from: [row, 'slowdown'], unit: '×', bound: 1.25 });
const AHEAD = { must: 1, aim: 2 };

export const LINES: Line[] = [
  { ...seconds('cold ingest', 'ingest'), must: 3, aim: 5 },
  { ...seconds('re-poll, all 304', 'unchanged'), must: 1.5, aim: 2 },
  { ...seconds('re-poll, 2 new in each feed', 'changed'), must: 10, aim: 20 },
  { ...seconds('more users add the same feeds', 'fan-out'), must: 100 },
  { ...rate('unread counters', 'counters'), must: 25 },
  { ...rate('newest 50 unread', 'unread'), must: 150 },
  { ...rate("one feed's 50 entries", 'feed'), must: 2.5 },
  { ...rate('search', 'search'), must: 6 },
  { ...rate('mark one read', 'mark'), must: 2, aim: 4 },
  { ...rate('reading loop', 'loop'), must: 60 },
  { ...ms('mark all read', 'mark-all', 'ms'), must: 500 },
  { label: 'peak memory, all processes', from: ['memory', 'total'], unit: 'MB', bound: 640, aim: 1 },
  { label: 'data on disk at the end', from: ['disk', 'dataMB'], unit: 'MB', must: 4, aim: 6 },
  { label: 'write-ahead files beside it', from: ['disk', 'journalMB'], unit: 'MB' },

  { label: 'rebuild of everything', from: ['rebuild', 'perSecond'], unit: 'events/s', bound: 5000 },
  { ...rate('a deep page', 'deep'), ...AHEAD },
  { ...rate('newest 50 starred', 'starred'), ...AHEAD },
  { ...rate('search for a common word', 'common'), ...AHEAD },
  rate('search for a word in nearly every entry', 'searches/everywhere'),
  rate('search for a phrase', 'searches/phrase'),
  rate('search for a prefix', 'searches/prefix'),
  rate('search for an exclusion', 'searches/exclusion'),
  rate('search by a user with 10 feeds', 'searches/few'),
  seconds('rebuild of the search index', 'index'),
  { ...ms('Google Reader sync', 'greader', 'p50ms'), ...AHEAD },
  { ...rate('OPML export', 'opml'), ...AHEAD },
  ms('account export', 'export', 'p50ms'),
  rate("a source's history", 'history/source'),
  rate("an entry's history", 'history/entry'),
  seconds('changes, from no cursor', 'changes/all'),
  rate('changes, none', 'changes/none'),
  rate('changes, 50 marks', 'changes/some'),
  ms('undo of mark all read', 'undo', 'ms'),
  ms('one scrape task', 'scrape/one', 'p50ms'),
  rate('scrape tasks', 'scrape/many'),
  rate('new entries with full text', 'full-text/new'),
  slowdown("an old feed's poll, against a new one's", 'old-feed'),
  ms("an old feed's first poll after a restart", 'old-feed/restarted', 'oldMs'),
  slowdown("an old user's clicks, against a new one's", 'old-user'),
  ms("an old user's first click after a restart", 'old-user/restarted', 'oldMs'),
  { ...seconds('start-up', 'start-up'), bound: 3 },
  { ...ms("p99 of reads during another's ingest", 'busy/reader', 'p99ms'), ...AHEAD, bound: 100 },
  { ...ms("p99 of the importer's own reads", 'busy/importer', 'p99ms'), ...AHEAD, bound: 100 },
  { label: 'peak memory in the wide rows', from: ['memory, wide', 'total'], unit: 'MB' },
];
