import pLimit from 'p-limit';

/** Runs `concurrency` tasks at a time, in order. A task that takes over `slowMs` goes on, but no longer counts. */
export function softLimit(
  concurrency: number,
  slowMs: number,
): <Result>(task: () => Promise<Result>) => Promise<Result> {
  const limit = pLimit(concurrency);
  // p-queue's `timeout` would do this too, but captures a stack for every task.
  const holdSlot = (running: Promise<void>): Promise<void> =>
    new Promise((release) => {
      const timer = setTimeout(release, slowMs);
      void running.finally(() => clearTimeout(timer)).then(release);
    });
  return (task) =>
    new Promise((resolve, reject) => void limit(() => holdSlot(task().then(resolve, reject))).catch(reject));
}
