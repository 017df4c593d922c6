/** Holds what was opened, to close it last first. */
export class CleanupStack {
  private readonly closers: (() => unknown)[] = [];

  defer(close: () => unknown): void {
    this.closers.unshift(close);
  }

  /** If closing one resource fails, the others are still closed. */
  async close(): Promise<void> {
    const close = this.closers.shift();
    if (!close) return;
    try {
      await close();
    } finally {
      await this.close();
    }
  }
}
