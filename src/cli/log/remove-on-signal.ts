import { rmSync } from 'node:fs';

/** A signal skips `finally`, and no erasure would reach the part of a log that this file holds. */
export function removeOnSignal(file: string): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      rmSync(file, { force: true });
      process.kill(process.pid, signal);
    });
  }
}
