import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Invalid, Unavailable, Unprocessable } from '../../../platform/primitives/problems.js';
import { TooMuchAtOnce } from '../../../platform/projections/read-models/find-within.js';
import { TaskTooCostly } from '../../../platform/workers/worker-pool.js';
import type { faultsOf, MatchRequest, MatchResult, matchRules } from './match-rules.js';
import { type Conditions, hasConditions, patternsOf } from './patterns.js';
import { RuleThreads } from './rule-threads.js';

const FILE = new URL('./match-rules.js', import.meta.url);
const SECONDS = 5;
/** Batches are sized to take about this long, which is how long another user's task waits behind one. */
const BATCH_MS = 50;
const FIRST_BATCH = 64;
const LARGEST_BATCH = 4096;
/** A task that cannot be divided is slow if it takes longer than this. */
const SLOW_MS = 250;

const TOO_COSTLY = `Matching one entry took over ${SECONDS} seconds. Simplify the pattern or the query.`;

/** One entry used up the time, in the rule with this index. */
export class RuleTooCostly extends Unprocessable {
  constructor(readonly index: number) {
    super(TOO_COSTLY);
  }
}

export type Batch = Pick<MatchRequest, 'rules' | 'entries'>;

/** Matches rules in worker threads, in batches so short that users take turns. */
@Injectable()
export class RuleMatcher {
  private readonly batchSizes = new LRUCache<string, number>({ max: 10_000 });

  constructor(private readonly threads: RuleThreads) {}

  /** Throws `Invalid`, with the name of the field, if a pattern cannot be used. */
  async checkPatterns(user: string, conditions: Conditions): Promise<void> {
    const regexes = patternsOf(conditions).map(({ regex }) => regex);
    if (regexes.length === 0) return;
    const call = { file: FILE, name: 'faultsOf', seconds: 3 * SECONDS, owner: user };
    const { faults } = await this.threads
      .run<typeof faultsOf>(call, regexes, ({ ms }) => ms > SLOW_MS)
      .catch((error: unknown) => {
        throw error instanceof TaskTooCostly ? new Invalid('regex: takes too long to compile') : error;
      });
    const names = [...(conditions.pattern ? ['pattern'] : []), ...conditions.except.map((_, at) => `except.${at}`)];
    const at = faults.findIndex(Boolean);
    if (at >= 0) throw new Invalid(`${names[at]}.regex: ${faults[at]}`);
  }

  /**
   * Matches one batch, which `load` makes of at most `size` entries. `work` names the series that the batch belongs to,
   * whose earlier batches tell how large this one may be. Throws `RuleTooCostly`.
   */
  async matchBatch<B extends Batch>(
    user: string,
    work: string,
    load: (size: number) => Promise<B>,
  ): Promise<B & Pick<MatchResult, 'matches'>> {
    const key = `${user} ${work}`;
    const currentRule = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const size = this.batchSizes.get(key) ?? FIRST_BATCH;
    try {
      const batch = await load(size);
      const { rules, entries } = batch;
      if (entries.length === 0) {
        this.batchSizes.set(key, Math.min(4 * size, LARGEST_BATCH));
        return { ...batch, matches: rules.map((rule) => (hasConditions(rule) ? [] : rule.among)) };
      }
      const call = { file: FILE, name: 'matchRules', seconds: SECONDS, owner: user };
      const { matches, ms } = await this.threads.run<typeof matchRules>(
        call,
        { rules, entries, currentRule },
        (result) => entries.length === 1 && result.ms > SLOW_MS,
      );
      const fitting = Math.ceil((entries.length * BATCH_MS) / ms);
      if (entries.length === size || ms > BATCH_MS)
        this.batchSizes.set(key, Math.min(fitting, 4 * size, LARGEST_BATCH));
      return { ...batch, matches };
    } catch (error) {
      if (!(error instanceof TaskTooCostly || error instanceof TooMuchAtOnce)) throw error;
      if (size === 1)
        throw currentRule[0]
          ? new RuleTooCostly(currentRule[0] - 1)
          : new Unavailable('The server is too busy to run rules.');
      this.batchSizes.set(key, error instanceof TooMuchAtOnce ? Math.ceil(size / 8) : 1);
      return this.matchBatch(user, work, load);
    }
  }
}
