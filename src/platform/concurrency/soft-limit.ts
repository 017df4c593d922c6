import PQueue from 'p-queue';

/** Runs `concurrency` tasks at a time, in order. A task that takes over `slowMs` goes on, but no longer counts. */
export function softLimit(
  concurrency: number,
  slowMs: number,
): <Result>(task: () => Promise<Result>) => Promise<Result> {
  const queue = new PQueue({ concurrency, timeout: slowMs });
  // The queue's own promise rejects at the timeout, so the caller gets the task's.
  return (task) =>
    new Promise((resolve, reject) => void queue.add(() => task().then(resolve, reject)).catch(() => undefined));
}
