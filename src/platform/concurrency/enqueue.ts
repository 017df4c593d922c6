import type PQueue from 'p-queue';

/**
 * Runs `work` through a queue. Aborting `signal` removes work that is still waiting, and rejects with the reason.
 * Work that has begun keeps its slot until it ends, which it would not if p-queue were given the signal itself.
 */
export function enqueue<Result>(queue: PQueue, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (!signal || signal.aborted) return queue.add(work, { signal });
  const waiting = new AbortController();
  const leave = (): void => waiting.abort(signal.reason);
  signal.addEventListener('abort', leave, { once: true });
  const begin = (): Promise<Result> => {
    signal.removeEventListener('abort', leave);
    return work();
  };
  return queue.add(begin, { signal: waiting.signal });
}
