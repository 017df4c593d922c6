import { Injectable } from '@nestjs/common';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { Settings } from '../config/settings.js';
import { TooMany } from '../kernel/problems.js';

export interface RateLimit {
  /** What is counted, in the plural, such as `logins`. */
  what: string;
  perMinute: number;
}

/** Counts in this process's memory, so each API node allows the whole limit. */
@Injectable()
export class RateLimits {
  private readonly limiters = new Map<RateLimit, RateLimiterMemory>();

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

  /** Gives one back, for a limit that only failures should use up. */
  async refund(limit: RateLimit, key: string): Promise<void> {
    await this.limiters.get(limit)?.reward(key);
  }
}
