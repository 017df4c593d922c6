import { STAGE_TITLES } from '../parts/stage-fields.js';

/** A task can also have a screenshot, which an entry cannot. */
export const TASK_STAGE_TITLES: Record<string, string> = { ...STAGE_TITLES, screenshot: 'Screenshot' };
