import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Failure } from '../../shared/ui/when-loaded.js';
import { openEntryId } from './current-list.js';
import type { EntryList } from './entry-list.js';
import { EntryRow } from './entry-row.js';
import { moveBy } from './moving.js';

/** Every row has this height, so the rows in view follow from the scroll position alone. */
const ROW_REM = 5;
const ROWS_BEYOND_VIEW = 5;
const LOAD_AHEAD_ROWS = 25;
const LOAD_TEXTS_AFTER_MS = 300;

const rowHeight = ROW_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);

export function rowsOnScreen(): number {
  return Math.ceil(innerHeight / rowHeight);
}

/** Renders only the rows in view, and the selected one, which may hold the focus. */
export function EntryRows({ list }: { list: EntryList }): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(Math.floor(list.scrollTop / rowHeight));
  const ids = list.ids.value;
  const selectedId = list.selected.value;
  const selected = useMemo(() => ids.indexOf(selectedId ?? ''), [ids, selectedId]);
  const isReading = openEntryId.value !== undefined;

  const first = Math.max(0, Math.min(top, ids.length - 1) - ROWS_BEYOND_VIEW);
  const end = Math.min(ids.length, top + rowsOnScreen() + ROWS_BEYOND_VIEW);
  const indexes = Array.from({ length: end - first }, (_, offset) => first + offset);
  if (selected >= 0 && selected < first) indexes.unshift(selected);
  if (selected >= end) indexes.push(selected);

  const wasShown = useRef(false);
  useLayoutEffect(() => {
    const row = scroller.current?.querySelector<HTMLElement>('[aria-current]');
    if (wasShown.current) row?.scrollIntoView({ block: 'nearest' });
    else if (list.scrollTop > 0) scroller.current?.scrollTo(0, list.scrollTop);
    if (!isReading) row?.focus({ preventScroll: true });
    wasShown.current = true;
  }, [selectedId, isReading]);

  useEffect(() => {
    if (end + Math.max(LOAD_AHEAD_ROWS, Math.min(top, 500)) > ids.length && !list.error.peek()) void list.loadMore();
  }, [end, ids]);

  useEffect(() => {
    // Without these texts an article is loaded when it is opened, which also shows any failure.
    const timer = setTimeout(() => void list.loadTexts().catch(() => undefined), LOAD_TEXTS_AFTER_MS);
    return () => clearTimeout(timer);
  }, [ids[0]]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const steps = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!steps) return;
    event.preventDefault();
    void moveBy(list, steps);
  };

  return (
    <div
      class="entry-rows"
      ref={scroller}
      onScroll={({ currentTarget }) =>
        setTop(Math.floor((list.scrollTop = Math.max(0, currentTarget.scrollTop)) / rowHeight))
      }
    >
      <ol aria-label="Entries" style={{ '--rows': ids.length, '--row-height': `${ROW_REM}rem` }} onKeyDown={onKeyDown}>
        {indexes.map((index) => (
          <EntryRow
            key={ids[index]}
            list={list}
            id={ids[index] ?? ''}
            index={index}
            selected={index === selected}
            tabStop={index === (selected < 0 ? Math.min(top, end - 1) : selected)}
          />
        ))}
      </ol>
      {list.error.value !== undefined && <Failure error={list.error.value} retry={() => list.loadMore()} />}
    </div>
  );
}
