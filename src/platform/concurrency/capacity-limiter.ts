import { TooMany, Unavailable } from '../primitives/problems.js';

/** Bounds how much of something is held at once, in all and by one holder, and refuses the rest at once. */
export class CapacityLimiter {
  private held = 0;
  private readonly holders = new Map<string, number>();

  /** `what` is in the plural, such as `requests`. */
  constructor(private readonly limits: { what: string; total: number; each: number }) {}

  /** Gives the function that gives it back, which may be called twice. One thing is let in whatever its size. */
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
