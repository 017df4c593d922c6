import { setTimeout as sleep } from 'node:timers/promises';

/** Asks until the answer is truthy, and gives it. */
export async function until<T>(ask: () => T | Promise<T>, patienceMs = 30_000) {
  for (const began = Date.now(); Date.now() - began < patienceMs; await sleep(25)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`Gave up waiting for ${ask.toString()}`);
}
