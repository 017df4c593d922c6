/** What one scenario measured. */
export type Row = Record<string, number>;

export const round = (x: number, digits = 2) => Number(x.toFixed(digits));
export const mb = (bytes: number) => round(bytes / 1e6, 1);
export const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** How many milliseconds `action` takes. */
export async function timed(action: () => Promise<unknown>) {
  const start = performance.now();
  await action();
  return round(performance.now() - start);
}

export function percentiles(milliseconds: number[]) {
  const sorted = Float64Array.from(milliseconds).sort();
  const at = (share: number) => round(sorted[Math.ceil(share * sorted.length) - 1]!);
  return { p50ms: at(0.5), p99ms: at(0.99) };
}
