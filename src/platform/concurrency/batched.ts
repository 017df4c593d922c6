import { setImmediate as nextTurn } from 'node:timers/promises';

/**
 * Gathers the calls that arrive while one flush is under way into the next one. Every call is served by a flush
 * that began after it, and gets that flush's result with its own place in the batch.
 */
export function batched<Item, Result>(
  flush: (items: Item[]) => Promise<Result>,
): (item: Item) => Promise<[result: Result, index: number]> {
  let open: { items: Item[]; result: Promise<Result> } | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  return async (item) => {
    if (!open) {
      const items: Item[] = [];
      const result = previous.then(async () => {
        await nextTurn();
        open = undefined;
        return flush(items);
      });
      previous = result.catch(() => undefined);
      open = { items, result };
    }
    const index = open.items.push(item) - 1;
    return [await open.result, index];
  };
}

/** Lets concurrent callers share one run of `task`, which began after each of them called. */
export function shared<Result>(task: () => Promise<Result>): () => Promise<Result> {
  const call = batched<null, Result>(task);
  return async () => (await call(null))[0];
}
