import { setTimeout as sleep } from 'node:timers/promises';

export const interruption = new AbortController();

/** Asks sparsely, since asking costs the product CPU. So wall times read up to 1% high. */
export async function waitFor(
  what: string,
  patienceMs: number,
  done: () => Promise<boolean>,
  start = performance.now(),
) {
  while (!(await done())) {
    const waited = performance.now() - start;
    if (waited > patienceMs) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(Math.max(5, waited * 0.01));
  }
}
