/** One download's part of the budget. */
export interface Reservation {
  /** Counts bytes that have arrived. False means: pause until `resume` is called. */
  add(bytes: number, resume: () => void): boolean;
  release(): void;
}

/**
 * Bounds the bytes that unfinished downloads hold. When it is spent, large ones pause, except one, so that some
 * download always ends and frees its bytes. Small ones never pause, so a few endless bodies hold up no ordinary feed.
 */
export class ByteBudget {
  private held = 0;
  private overdrawn?: Reservation;
  private readonly paused = new Map<Reservation, () => void>();

  constructor(
    private readonly total: number,
    private readonly small: number,
  ) {}

  open(): Reservation {
    let own = 0;
    const reservation: Reservation = {
      add: (bytes, resume) => {
        own += bytes;
        this.held += bytes;
        if (own <= this.small || this.mayGrow(reservation)) return true;
        this.paused.set(reservation, resume);
        return false;
      },
      release: () => {
        this.held -= own;
        this.paused.delete(reservation);
        if (this.overdrawn === reservation) this.overdrawn = undefined;
        this.wake();
      },
    };
    return reservation;
  }

  private mayGrow(reservation: Reservation): boolean {
    return this.held <= this.total || (this.overdrawn ??= reservation) === reservation;
  }

  private wake(): void {
    for (const [reservation, resume] of this.paused) {
      if (!this.mayGrow(reservation)) return;
      this.paused.delete(reservation);
      resume();
    }
  }
}
