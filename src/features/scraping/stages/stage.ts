import type { z } from 'zod';
import type { Content } from '../common/content.js';
import type { Screenshot } from '../common/screenshot.js';
import type { Translator } from './translation/translator.js';

/** Calls the export `name` of the module at `file` in a worker thread. Import that function as a type only. */
export type InWorker = <Work extends (input: never) => unknown>(
  file: URL,
  name: string,
  input: Parameters<Work>[0],
) => Promise<Awaited<ReturnType<Work>>>;

export interface StageInput {
  content: Content;
  targetLanguage: string | null;
  /** The names of all the task's stages. */
  stages: readonly string[];
  /** The results of those of `waitsFor` that completed, by name. */
  earlier: Record<string, unknown>;
  signal: AbortSignal;
  inWorker: InWorker;
  translator: Translator;
  /** Loads the page again, in the browser. */
  takeScreenshot: () => Promise<Screenshot>;
}

export interface Stage<Result extends z.ZodType<object> = z.ZodType<object>> {
  /** What it gives, for the types and for OpenAPI. */
  result: Result;
  /** It is no default, and is not offered for entries. */
  onlyWhenNamed?: boolean;
  /** The codes of the `StepError`s that `run` throws. */
  errorCodes?: readonly string[];
  /** The stages that must end first, where the task has them, for a page in this language. */
  waitsFor?(language: string | null): string[];
  /** Gives the result, or the reason to skip the stage. */
  run(input: StageInput): Promise<z.output<Result> | { skipped: string }>;
}

export function defineStage<Result extends z.ZodType<object>>(stage: Stage<Result>): Stage<Result> {
  return stage;
}
