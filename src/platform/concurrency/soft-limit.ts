import pLimit from 'p-limit';

/** Runs `width` tasks at a time, in order. One that takes more than `slowMs` lets the next begin beside it. */
export function softLimit(width: number, slowMs: number): <Result>(task: () => Promise<Result>) => Promise<Result> {
  const turn = pLimit(width);
  return async (task) => {
    const passOn = await new Promise<() => void>((begin) => void turn(() => new Promise<void>(begin)));
    const slow = setTimeout(passOn, slowMs);
    try {
      return await task();
    } finally {
      clearTimeout(slow);
      passOn();
    }
  };
}
