/** A set of integers as inclusive ranges, ascending, none touching the next. */
export type Ranges = readonly (readonly [from: number, to: number])[];

export function upTo(last: number): Ranges {
  return between(1, last);
}

export function between(from: number, to: number): Ranges {
  return from <= to ? [[from, to]] : [];
}

export function rangesOf(values: Iterable<number>): Ranges {
  const ranges: [number, number][] = [];
  for (const value of Float64Array.from(values).sort()) {
    const last = ranges[ranges.length - 1];
    if (last && value <= last[1] + 1) last[1] = value;
    else ranges.push([value, value]);
  }
  return ranges;
}

export function union(a: Ranges, b: Ranges): Ranges {
  return a.length < b.length ? union(b, a) : changeNear(a, b, (near) => merged([...near, ...b]));
}

export function subtract(a: Ranges, b: Ranges): Ranges {
  return changeNear(a, b, (near) => {
    const rest: [number, number][] = [];
    for (const range of near) {
      let from = range[0];
      for (let index = firstReaching(b, from), cut = b[index]; cut && cut[0] <= range[1]; cut = b[++index]) {
        if (cut[0] > from) rest.push([from, cut[0] - 1]);
        from = cut[1] + 1;
      }
      if (from <= range[1]) rest.push([from, range[1]]);
    }
    return rest;
  });
}

export function intersect(a: Ranges, b: Ranges): Ranges {
  if (a.length > b.length) return intersect(b, a);
  if (covers(a, b)) return b;
  if (covers(b, a)) return a;
  const both: (readonly [number, number])[] = [];
  for (const range of a) {
    for (let index = firstReaching(b, range[0]), other = b[index]; other && other[0] <= range[1]; other = b[++index]) {
      const isInside = other[0] >= range[0] && other[1] <= range[1];
      both.push(isInside ? other : [Math.max(range[0], other[0]), Math.min(range[1], other[1])]);
    }
  }
  return both;
}

/** Whether `a` is one range, with all of `b` inside it. */
function covers(a: Ranges, b: Ranges): boolean {
  if (a.length !== 1 || b.length === 0) return false;
  const only = a[0] as Ranges[number];
  return only[0] <= (b[0] as Ranges[number])[0] && only[1] >= (b[b.length - 1] as Ranges[number])[1];
}

/** Changes only the stretch of `a` that `b` reaches or touches, so that one click costs little however long `a` is. */
function changeNear(a: Ranges, b: Ranges, change: (near: Ranges) => Ranges): Ranges {
  const [first, last] = [b[0], b[b.length - 1]];
  if (!first || !last) return a;
  const [start, end] = [firstReaching(a, first[0] - 1), firstReaching(a, last[1] + 1) + 1];
  return a.slice(0, start).concat(change(a.slice(start, end)), a.slice(end));
}

/** The union of sets, each of which lies wholly after the one before it. */
export function joined(parts: readonly Ranges[]): Ranges {
  const all: (readonly [number, number])[] = [];
  for (const part of parts) {
    for (const range of part) {
      const last = all[all.length - 1];
      if (last && range[0] === last[1] + 1) all[all.length - 1] = [last[0], range[1]];
      else all.push(range);
    }
  }
  return all;
}

/** The blocks that have a member of the set, where block `n` is the `span` integers from `n * span`. */
export function blocksOf(ranges: Ranges, span: number): number[] {
  const blocks: number[] = [];
  for (const [from, to] of ranges) {
    const first = Math.max(Math.floor(from / span), (blocks.at(-1) ?? -Infinity) + 1);
    for (let block = first; block * span <= to; block++) blocks.push(block);
  }
  return blocks;
}

export function includes(ranges: Ranges, value: number): boolean {
  return atOrAfter(ranges, value) === value;
}

export function size(ranges: Ranges): number {
  let total = 0;
  for (const range of ranges) total += range[1] - range[0] + 1;
  return total;
}

/** How many members lie between `from` and `to`, both included. */
export function sizeWithin(ranges: Ranges, from: number, to: number): number {
  let total = 0;
  for (let index = firstReaching(ranges, from), range = ranges[index]; range && range[0] <= to; range = ranges[++index])
    total += Math.min(range[1], to) - Math.max(range[0], from) + 1;
  return Math.max(total, 0);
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

/** The index of the first range that ends at or after `value`. Nearly all work on sets is here, so it has a loop of its own. */
function firstReaching(ranges: Ranges, value: number): number {
  let low = 0;
  for (let high = ranges.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((ranges[middle] as Ranges[number])[1] < value) low = middle + 1;
    else high = middle;
  }
  return low;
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
