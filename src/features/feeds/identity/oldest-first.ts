/**
 * Sorts a document's items by date, and against document order where dates tie.
 * An undated item stays between its dated neighbours.
 */
export function oldestFirst<T>(items: T[], dateOf: (item: T) => number | null): T[] {
  const dates = items.map(dateOf);
  const above = fillForward(dates);
  const below = fillForward(dates.toReversed()).reverse();
  return items
    .map((item, index) => {
      const [first, second] = [above[index] ?? below[index] ?? 0, below[index] ?? above[index] ?? 0];
      return { item, sortKey: (first + second) / 2 };
    })
    .reverse()
    .sort((a, b) => a.sortKey - b.sortKey)
    .map(({ item }) => item);
}

/** Fills each gap with the last date before it. */
function fillForward(dates: (number | null)[]): (number | null)[] {
  let last: number | null = null;
  return dates.map((date) => (last = date ?? last));
}
