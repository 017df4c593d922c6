import type { z } from 'zod';
import * as registry from './registry.js';
import type { Stage } from './stage.js';

export type StageName = keyof typeof registry;
export type StageResults = { [Name in StageName]: z.output<(typeof registry)[Name]['result']> };

export const STAGES: Record<StageName, Stage> = registry;
export const ALL_STAGE_NAMES = Object.keys(registry).sort() as StageName[];
/** Those that a task has by default, and that an entry may have. */
export const STAGE_NAMES = ALL_STAGE_NAMES.filter((name) => !STAGES[name].onlyWhenNamed);
