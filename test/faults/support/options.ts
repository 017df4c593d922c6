/** `npm run test:faults` sets this. Without it, as in `npm test`, only the short form runs. */
export const FULL = process.env.FAULTS === 'full';

export const SEED = Number(process.env.SEED ?? 1);
export const KILLS = Number(process.env.KILLS ?? (FULL ? 200 : 3));
export const SOAK_MINUTES = Number(process.env.SOAK_MINUTES ?? 10);

/** For a test that has to sit through real time limits. */
export function itInFull(name: string, test: () => Promise<void>, timeoutMs = 300_000) {
  if (FULL) it(name, test, timeoutMs);
  else it.skip(`${name} (skipped: it is slow, and npm run test:faults runs it)`, test);
}

/** Jest holds back what goes through `console`. */
export function progress(line: string) {
  if (FULL) process.stderr.write(`${line}\n`);
}
