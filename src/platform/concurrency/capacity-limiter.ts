import { TooMany, Unavailable } from '../primitives/problems.js';

/** Limits a resource, such as bytes in memory, in total and for each holder. Past a limit it throws, and does not queue. */
export class CapacityLimiter {
  private held = 0;
  private readonly holders = new Map<string, number>();

  /** `what` is in the plural, such as `requests`. */
  constructor(private readonly limits: { what: string; total: number; each: number }) {}

  /** Returns the function that releases `amount`, which is safe to call twice. A first request is admitted at any size. */
  take(holder: string, amount = 1): () => void {
    const { what, total, each } = this.limits;
    const own = this.holders.get(holder) ?? 0;
    if (own > 0 && own + amount > each) throw new TooMany(`Too many ${what} of one caller are under way.`, 1);
    if (this.held > 0 && this.held + amount > total) throw new Unavailable(`Too many ${what} are under way.`);
    this.add(holder, amount);
    let left = amount;
    return () => {
      this.add(holder, -left);
      left = 0;
    };
  }

  private add(holder: string, amount: number): void {
    this.held += amount;
    const own = (this.holders.get(holder) ?? 0) + amount;
    if (own > 0) this.holders.set(holder, own);
    else this.holders.delete(holder);
  }
}
