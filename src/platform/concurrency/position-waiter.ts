/** Holds a position, such as how far a projection has got, and lets callers wait until it reaches theirs. */
export class PositionWaiter {
  private readonly waiters = new Map<(reached: boolean) => void, number>();

  constructor(private position = 0) {}

  get value(): number {
    return this.position;
  }

  get awaited(): boolean {
    return this.waiters.size > 0;
  }

  set(position: number): void {
    this.position = position;
    for (const [settle, wanted] of this.waiters) if (wanted <= position) settle(true);
  }

  /** Whether `wanted` was reached within `ms`. */
  reached(wanted: number, ms: number): Promise<boolean> {
    if (wanted <= this.position) return Promise.resolve(true);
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
