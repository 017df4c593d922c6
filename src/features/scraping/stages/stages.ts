import type { z } from 'zod';
import * as registry from './registry.js';
import type { Stage } from './stage.js';

export type StageName = keyof typeof registry;
export type StageResults = { [Name in StageName]: z.output<(typeof registry)[Name]['result']> };

export const STAGES: Record<StageName, Stage> = registry;
export const STAGE_NAMES = Object.keys(registry).sort() as StageName[];
