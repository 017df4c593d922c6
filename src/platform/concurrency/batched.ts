import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import DataLoader from 'dataloader';

/**
 * Collects the calls that arrive while one `flush` is under way into the next one. Each call is served by a flush that
 * began after it, and gets the result at its own index. With `delayMs`, a flush first waits that long for more calls.
 */
export function batched<Item extends object, Result>(
  flush: (items: readonly Item[]) => Promise<Result[]>,
  delayMs = 0,
): (item: Item) => Promise<Result> {
  let previous: Promise<unknown> = Promise.resolve();
  const loader = new DataLoader<Item, Result>((items) => (previous = flush(items)), {
    cache: false,
    batchScheduleFn: (dispatch) =>
      void Promise.allSettled([previous])
        .then(() => (delayMs > 0 ? sleep(delayMs) : nextTurn()))
        .then(dispatch),
  });
  return (item) => loader.load(item);
}

/** As `batched`, for a `flush` that has one result for all its items. */
export function batchedWithOneResult<Item extends object, Result>(
  flush: (items: readonly Item[]) => Promise<Result>,
  delayMs?: number,
): (item: Item) => Promise<Result> {
  return batched(async (items) => new Array<Result>(items.length).fill(await flush(items)), delayMs);
}

/** Lets concurrent callers share one run of `task`, which began after each of them called. */
export function coalesced<Result>(task: () => Promise<Result>): () => Promise<Result> {
  const call = batchedWithOneResult(task);
  return () => call({});
}
