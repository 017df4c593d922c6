import type { Caller } from '../../../platform/http/access.js';
import { withoutLogins } from '../../../platform/primitives/redact.js';
import { counted, type Skipped } from '../archive/archive.js';
import { type Figures, MAX_SKIPPED } from './import.contract.js';
import { NO_FIGURES } from './imports.js';

const MAX_REPORTED_LENGTH = 500;

/** One import while it runs: who asked for it, how far it has got, and what it has left out. */
export class Run {
  readonly figures = { ...NO_FIGURES };
  private readonly skips: Skipped[] = [];
  private unlisted = 0;

  constructor(
    readonly id: string,
    readonly caller: Caller,
    readonly signal: AbortSignal,
  ) {}

  get skipped(): Skipped[] {
    const reason = `${counted(this.unlisted, 'more thing')}, which this list has no room for.`;
    return this.unlisted > 0 ? [...this.skips, { url: '', reason }] : this.skips;
  }

  skip({ url, reason }: Skipped): void {
    const shown = (text: string): string => withoutLogins(text).slice(0, MAX_REPORTED_LENGTH).toWellFormed();
    if (this.skips.length < MAX_SKIPPED) this.skips.push({ url: shown(url), reason: shown(reason) });
    else this.unlisted++;
  }

  /** Throws if the import is to stop. */
  show(step: NonNullable<Figures['progress']>['step'], done: number, total: number): void {
    this.signal.throwIfAborted();
    this.figures.progress = { step, done, total };
  }
}
