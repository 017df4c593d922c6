/** A number that callers can wait to see reached. */
export class PositionWaiter {
  private readonly waiters = new Map<(reached: boolean) => void, number>();

  constructor(private level = 0) {}

  get value(): number {
    return this.level;
  }

  get awaited(): boolean {
    return this.waiters.size > 0;
  }

  set(level: number): void {
    this.level = level;
    for (const [settle, wanted] of this.waiters) if (wanted <= level) settle(true);
  }

  /** Whether `wanted` was reached within `ms`. */
  reached(wanted: number, ms: number): Promise<boolean> {
    if (wanted <= this.level) return Promise.resolve(true);
    return new Promise((resolve) => {
      const settle = (reached: boolean): void => {
        clearTimeout(timer);
        this.waiters.delete(settle);
        resolve(reached);
      };
      const timer = setTimeout(settle, ms, false).unref();
      this.waiters.set(settle, wanted);
    });
  }
}
