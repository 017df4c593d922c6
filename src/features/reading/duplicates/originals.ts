import type { Position } from '../../../platform/event-log/event-log.js';
import type { TimelineEntry } from '../../feeds/timeline/timeline.contract.js';

/** How far apart the dates of two entries with the same title may be. A weekly post must not repeat last week's. */
const TITLE_WINDOW_MS = 5 * 24 * 3_600_000;

/** An entry that a user has through a source. */
export interface Story extends Pick<TimelineEntry, 'sortKey' | 'linkKey' | 'titleKey'> {
  id: number;
  source: string;
  /** Where in the log it reached the user. */
  arrivedAt: Position;
}

/** The user's entries that have one key, in the order in which they reached the user. */
export class SameKey {
  /** Each source's entries. */
  private readonly bySource = new Map<string, Story[]>();

  constructor(stories: Story[]) {
    for (const story of stories.sort(byArrival))
      if (!this.bySource.get(story.source)?.push(story)) this.bySource.set(story.source, [story]);
  }

  /**
   * The earlier entries of other sources that the key ties to `story`. A key that a source had used twice by then, such as
   * a podcast's one link or a column's heading, ties nothing of that source's.
   */
  before(story: Story): Story[] {
    const isEarlier = (other?: Story): boolean => other !== undefined && byArrival(other, story) < 0;
    if (isEarlier(this.bySource.get(story.source)?.[0])) return [];
    return [...this.bySource.values()].flatMap(([first, second]) =>
      first && isEarlier(first) && !isEarlier(second) ? first : [],
    );
  }
}

/** The id of the first entry that `story` repeats, or null. Nothing that arrives later changes it. */
export function originalOf(story: Story, sameLink?: SameKey, sameTitle?: SameKey): number | null {
  const byLink = sameLink?.before(story) ?? [];
  const byTitle = sameTitle
    ?.before(story)
    .filter(({ sortKey }) => Math.abs(sortKey - story.sortKey) <= TITLE_WINDOW_MS);
  return [...byLink, ...(byTitle ?? [])].sort(byArrival)[0]?.id ?? null;
}

function byArrival(a: Story, b: Story): number {
  return a.arrivedAt - b.arrivedAt || a.id - b.id;
}
