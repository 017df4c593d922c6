export type { Run, RunGroup } from './sorted-runs.js';
export type { Timeline, TimelineEntry } from './timeline.js';
