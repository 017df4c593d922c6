/** Holds what was opened, to close it last first. */
export class CleanupStack {
  private readonly closers: (() => unknown)[] = [];

  defer(close: () => unknown): void {
    this.closers.unshift(close);
  }

  /** One that fails does not keep the others open. */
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
