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

/**
 * For each undated item of a sorted document, the date of the item before it, or else of the one after it. An item that
 * follows all dated ones gets none if those were stored earlier: it is then a new post, and belongs at its discovery.
 */
export function neighbourDates(items: { date: number | null; isNew: boolean }[]): (number | undefined)[] {
  const dates = items.map(({ date }) => date);
  const before = fillForward(dates);
  const first = dates.find((date) => date !== null);
  const last = dates.findLastIndex((date) => date !== null);
  return dates.map((date, index) =>
    date !== null || (index > last && !items[last]?.isNew) ? undefined : (before[index] ?? first),
  );
}

/** Fills each gap with the last date before it. */
function fillForward(dates: (number | null)[]): (number | null)[] {
  let last: number | null = null;
  return dates.map((date) => (last = date ?? last));
}
