/** One download's part of the budget. */
export interface Share {
  /** Counts bytes that have arrived. False means: pause until `resume` is called. */
  add(bytes: number, resume: () => void): boolean;
  release(): void;
}

/**
 * Bounds the bytes that unfinished downloads hold. When it is spent, large ones pause, except one, so that some
 * download always ends and frees its share. Small ones never pause, so a few endless bodies hold up no ordinary feed.
 */
export class ByteBudget {
  private held = 0;
  private overdrawn?: Share;
  private readonly paused = new Map<Share, () => void>();

  constructor(
    private readonly total: number,
    private readonly small: number,
  ) {}

  open(): Share {
    let own = 0;
    const share: Share = {
      add: (bytes, resume) => {
        own += bytes;
        this.held += bytes;
        if (own <= this.small || this.mayGrow(share)) return true;
        this.paused.set(share, resume);
        return false;
      },
      release: () => {
        this.held -= own;
        this.paused.delete(share);
        if (this.overdrawn === share) this.overdrawn = undefined;
        this.wake();
      },
    };
    return share;
  }

  private mayGrow(share: Share): boolean {
    return this.held <= this.total || (this.overdrawn ??= share) === share;
  }

  private wake(): void {
    for (const [share, resume] of this.paused) {
      if (!this.mayGrow(share)) return;
      this.paused.delete(share);
      resume();
    }
  }
}
