export { keyedBetween, type Run, type RunGroup } from './sorted-runs.js';
export type { Timeline, TimelineEntry } from './timeline.js';
