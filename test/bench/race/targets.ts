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

export const LINES: Line[] = [
  { ...seconds('cold ingest', 'a cold ingest'), must: 3, aim: 5 },
  { ...seconds('re-poll, all 304', 'b re-poll, 304'), must: 2, aim: 3 },
  { ...seconds('re-poll, 2 new in each feed', 'c re-poll, 2 new'), must: 10, aim: 20 },
  { ...seconds('more users add the same feeds', 'd fan-out'), must: 50, aim: 200 },
  { ...rate('unread counters', 'e counters'), must: 10, aim: 30 },
  { ...rate('newest 50 unread', 'e unread'), must: 30, aim: 100 },
  { ...rate("one feed's 50 entries", 'e feed'), must: 2, aim: 4 },
  { ...rate('search', 'e search'), must: 3, aim: 5 },
  { ...rate('mark one read', 'f mark one read'), must: 2, aim: 4 },
  { ...rate('reading loop', 'f reading loop'), must: 15, aim: 50 },
  { label: 'mark all read', from: ['f mark all read', 'ms'], unit: 'ms', must: 100, aim: 500 },
  { label: 'peak memory, all processes', from: ['peak memory', 'total'], unit: 'MB', must: 0.5, aim: 1 },
  { label: 'data on disk at the end', from: ['disk at end', 'dataMB'], unit: 'MB', must: 2.5, aim: 4 },
  { label: 'write-ahead files beside it', from: ['disk at end', 'journalMB'], unit: 'MB' },
];
