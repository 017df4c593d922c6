/** Wakes one waiting loop. A wake-up that comes while the loop is busy is kept for its next wait. */
export class WakeSignal {
  private woken = false;
  private resume?: () => void;

  wake(): void {
    this.woken = true;
    this.resume?.();
  }

  /** Resolves on a wake-up, after `ms`, or when `signal` aborts. */
  async wait(ms: number, signal: AbortSignal): Promise<void> {
    if (!this.woken && !signal.aborted) {
      await new Promise<void>((resolve) => {
        const resume = (): void => {
          clearTimeout(timer);
          signal.removeEventListener('abort', resume);
          this.resume = undefined;
          resolve();
        };
        const timer = setTimeout(resume, ms);
        signal.addEventListener('abort', resume);
        this.resume = resume;
      });
    }
    this.woken = false;
  }
}

/** Sleeps, and ends early without an error when `signal` aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new WakeSignal().wait(ms, signal);
}
