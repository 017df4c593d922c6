import { Injectable } from '@nestjs/common';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { Settings } from '../config/settings.js';
import { TooMany } from '../primitives/problems.js';
import { KeyedLimiter } from '../concurrency/keyed-limiter.js';

export interface RateLimit {
  /** What is counted, in the plural, such as `logins`. */
  what: string;
  perMinute: number;
}

/** Counts in this process's memory, so each API node allows the whole limit. */
@Injectable()
export class RateLimits {
  private readonly limiters = new Map<RateLimit, RateLimiterMemory>();
  private readonly attempts = new KeyedLimiter(1);

  constructor(private readonly settings: Settings) {}

  /** Throws `TooMany` when `key` has used up the limit. */
  async take(limit: RateLimit, key: string): Promise<void> {
    if (!this.settings.RATE_LIMIT) return;
    const limiter = this.limiters.get(limit) ?? new RateLimiterMemory({ points: limit.perMinute, duration: 60 });
    this.limiters.set(limit, limiter);
    await limiter.consume(key).catch((refusal: unknown) => {
      if (!(refusal instanceof RateLimiterRes)) throw refusal;
      throw new TooMany(`The limit is ${limit.perMinute} ${limit.what} a minute.`, refusal.msBeforeNext / 1000);
    });
  }

  /** Counts only failures against the limit. A key's attempts run one at a time, so unfinished ones never use it up. */
  attempt<Result>(limit: RateLimit, key: string, work: () => Promise<Result>): Promise<Result> {
    if (!this.settings.RATE_LIMIT) return work();
    return this.attempts.run(key, async () => {
      await this.take(limit, key);
      const result = await work();
      await this.limiters.get(limit)?.reward(key);
      return result;
    });
  }
}
