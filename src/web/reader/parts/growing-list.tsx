import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

const STEP = 40;

/** Renders `li` elements for the first items, and for more whenever the end of those comes into view. */
export function GrowingList<Item>({ items, render }: { items: Item[]; render: (item: Item) => VNode }): VNode {
  const [limit, setLimit] = useState(STEP);
  const end = useRef<HTMLLIElement>(null);
  const hasMore = items.length > limit;
  useEffect(() => {
    if (!end.current) return;
    const observer = new IntersectionObserver(
      (seen) => seen.some(({ isIntersecting }) => isIntersecting) && setLimit(limit * 3),
    );
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [limit, hasMore]);
  return (
    <>
      {items.slice(0, limit).map(render)}
      {hasMore && (
        <li ref={end} key="more">
          <button type="button" class="quiet" onClick={() => setLimit(Infinity)}>
            Show all
          </button>
        </li>
      )}
    </>
  );
}
