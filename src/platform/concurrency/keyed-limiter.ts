interface Line {
  active: number;
  pause?: NodeJS.Timeout;
  readonly waiting: Set<() => void>;
}

/** First come, first served turns for each key (a host): so many at once, and spaced out. Idle keys are forgotten. */
export class KeyedLimiter {
  private readonly lines = new Map<string, Line>();

  constructor(private readonly atOnce: number) {}

  get size(): number {
    return this.lines.size;
  }

  /** Runs `work` in its turn. The key's next turn starts no sooner than `gapMs` after this one did. */
  async run<T>(key: string, gapMs: number, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    const line = this.lines.get(key) ?? { active: 0, waiting: new Set() };
    this.lines.set(key, line);
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        line.waiting.delete(start);
        reject(signal?.reason as Error);
      };
      const start = (): void => {
        signal?.removeEventListener('abort', leave);
        line.active++;
        if (gapMs > 0) this.pause(key, line, gapMs);
        resolve();
      };
      line.waiting.add(start);
      this.advance(key, line);
      if (line.waiting.has(start)) signal?.addEventListener('abort', leave, { once: true });
    });
    try {
      return await work();
    } finally {
      line.active--;
      this.advance(key, line);
    }
  }

  /** Ends every pause that is running, so that no timer outlives a shutdown. */
  hurry(): void {
    for (const [key, line] of this.lines) this.resume(key, line);
  }

  private pause(key: string, line: Line, ms: number): void {
    line.pause = setTimeout(() => this.resume(key, line), ms);
  }

  private resume(key: string, line: Line): void {
    clearTimeout(line.pause);
    line.pause = undefined;
    this.advance(key, line);
  }

  private advance(key: string, line: Line): void {
    for (const start of line.waiting) {
      if (line.pause || line.active >= this.atOnce) return;
      line.waiting.delete(start);
      start();
    }
    if (line.active === 0 && !line.pause) this.lines.delete(key);
  }
}
