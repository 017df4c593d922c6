export { keyedBetween, type Run, type RunGroup } from './sorted-runs.js';
export { NO_KEY, storyKeysOf } from './story-keys.js';
export type { TimelineEntry } from './timeline-block.js';
export type { Timeline } from './timeline.js';
