import { readFileSync } from 'node:fs';
import type { Row } from './figures.js';
import type { Options } from './options.js';

/** One product's run. */
export interface Result {
  product: string;
  at: string;
  settings: Pick<Options, 'scale' | 'seed' | 'seconds' | 'rows' | 'distant'> & { cores: number };
  rows: Record<string, Row>;
  /** The cause, by the name of the scenario, or by "run" if it ended the run. */
  failures: Record<string, string>;
}

/** What --json saves. */
export interface Report {
  miniflux?: Result & { reusedFrom?: string };
  feedlog?: Result;
}

/** Refuses figures that were taken on other data. */
export function savedMiniflux(file: string, options: Options): Report['miniflux'] {
  const { miniflux } = JSON.parse(readFileSync(file, 'utf8')) as Report;
  if (!miniflux) throw new Error(`${file} holds no run of Miniflux.`);
  for (const name of ['scale', 'seed', 'distant'] as const) {
    if (miniflux.settings[name] !== options[name])
      throw new Error(`${file} was taken with --${name} ${miniflux.settings[name]}, not ${options[name]}.`);
  }
  return { ...miniflux, reusedFrom: file };
}
