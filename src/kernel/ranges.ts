/** A set of integers as inclusive ranges, ascending, none touching the next. */
export type Ranges = readonly (readonly [from: number, to: number])[];

export function upTo(last: number): Ranges {
  return between(1, last);
}

export function between(from: number, to: number): Ranges {
  return from <= to ? [[from, to]] : [];
}

export function rangesOf(values: Iterable<number>): Ranges {
  return merged([...values].map((value) => [value, value]));
}

export function union(a: Ranges, b: Ranges): Ranges {
  if (a.length === 0) return b;
  return b.length === 0 ? a : merged([...a, ...b]);
}

export function subtract(a: Ranges, b: Ranges): Ranges {
  if (b.length === 0) return a;
  const rest: [number, number][] = [];
  for (const [start, to] of a) {
    let from = start;
    for (let index = firstReaching(b, from), cut = b[index]; cut && cut[0] <= to; cut = b[++index]) {
      if (cut[0] > from) rest.push([from, cut[0] - 1]);
      from = cut[1] + 1;
    }
    if (from <= to) rest.push([from, to]);
  }
  return rest;
}

export function intersect(a: Ranges, b: Ranges): Ranges {
  return subtract(a, subtract(a, b));
}

export function includes(ranges: Ranges, value: number): boolean {
  return atOrAfter(ranges, value) === value;
}

export function size(ranges: Ranges): number {
  let total = 0;
  for (const range of ranges) total += range[1] - range[0] + 1;
  return total;
}

export function atOrAfter(ranges: Ranges, value: number): number | undefined {
  const range = ranges[firstReaching(ranges, value)];
  return range && Math.max(range[0], value);
}

export function atOrBefore(ranges: Ranges, value: number): number | undefined {
  const index = firstReaching(ranges, value);
  return (ranges[index]?.[0] ?? Infinity) <= value ? value : ranges[index - 1]?.[1];
}

export function* valuesOf(ranges: Ranges): Generator<number> {
  for (const [from, to] of ranges) for (let value = from; value <= to; value++) yield value;
}

/** How many leading indexes below `length` satisfy `holds`, which must be true first and false after. */
export function countWhile(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function firstReaching(ranges: Ranges, value: number): number {
  return countWhile(ranges.length, (index) => (ranges[index]?.[1] ?? Infinity) < value);
}

function merged(ranges: (readonly [number, number])[]): Ranges {
  const result: (readonly [number, number])[] = [];
  for (const range of ranges.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && range[0] <= last[1] + 1) result[result.length - 1] = [last[0], Math.max(last[1], range[1])];
    else result.push(range);
  }
  return result;
}
