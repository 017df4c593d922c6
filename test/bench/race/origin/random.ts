export type Random = () => number;

/** The same seed and keys always give the same stream (mulberry32). */
export function rng(seed: number, ...keys: number[]): Random {
  let s = seed;
  for (const k of keys) s = Math.imul(s ^ (s >>> 15) ^ (k + 0x9e3779b9), 0x85ebca6b);
  return () => {
    s = (s + 0x6d2b79f5) | 0;
    let t = Math.imul(s ^ (s >>> 15), 1 | s);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

export const int = (r: Random, lo: number, hi: number) => lo + Math.floor(r() * (hi - lo + 1));
export const pick = <T>(r: Random, list: ArrayLike<T>) => list[Math.floor(r() * list.length)]!;

/** `count` different items, in a random order. */
export const sample = <T>(r: Random, list: readonly T[], count = list.length) =>
  list
    .map((item) => ({ item, place: r() }))
    .sort((a, b) => a.place - b.place)
    .slice(0, count)
    .map(({ item }) => item);
