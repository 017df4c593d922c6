import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { Failure } from '../../shared/ui/when-loaded.js';
import { reachable } from '../api/client.js';
import { titleOf } from '../state/entries.js';
import { mark } from '../state/marks.js';
import { preferences } from '../state/preferences.js';
import type { EntryList } from '../lists/entry-list.js';
import { useTitle } from '../parts/use-title.js';
import { Article } from './article.js';
import { Toolbar } from './toolbar.js';
import './article.css';

/** The entries whose text is loaded ahead, by their distance from the open one. */
const NEIGHBOURS = [1, 2, 3, -1];

const scrollPositions = new Map<string, number>();

interface ArticlePaneProps {
  list: EntryList;
  id: string;
}

function OpenEntry({ list, id }: ArticlePaneProps): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const entry = list.store.of(id).value;
  const past = list.view.on !== undefined;
  const hasText = entry !== undefined && entry.text !== 'missing';
  const { error, reload } = useLoaded(() => list.store.loadText(id), [entry?.text, reachable.value]);
  useTitle(entry ? titleOf(entry) : 'Entry');

  useLayoutEffect(() => {
    // With the focus here, the space bar and the arrow keys scroll the article. The toolbar's buttons keep theirs.
    if (!document.activeElement?.closest('.toolbar')) scroller.current?.focus({ preventScroll: true });
    if (scrollPositions.has(id)) scroller.current?.scrollTo(0, scrollPositions.get(id) ?? 0);
    // `useLoaded` asks only after the next paint, and shares this request.
    list.store.loadText(id).catch(() => undefined);
  }, []);

  useLayoutEffect(() => {
    if (hasText && !past && !entry.is_read && preferences.peek().markReadOnOpen) mark(id, { is_read: true });
  }, [hasText]);

  const ids = list.ids.value;
  useEffect(() => {
    const index = ids.indexOf(id);
    const neighbours = NEIGHBOURS.flatMap((distance) => ids[index + distance] ?? []);
    if (reachable.peek()) for (const other of neighbours) list.store.loadText(other).catch(() => undefined);
  }, [ids]);

  const failed = error !== undefined && !hasText;
  return (
    <div
      class="article-scroller"
      ref={scroller}
      tabIndex={0}
      onScroll={({ currentTarget }) => scrollPositions.set(id, currentTarget.scrollTop)}
    >
      {failed && <Failure error={reachable.value ? error : 'This entry is not on this device.'} retry={reload} />}
      {entry && !failed && <Article entry={entry} past={past} />}
    </div>
  );
}

export function ArticlePane({ list, id }: ArticlePaneProps): VNode {
  return (
    <section class="article-pane" aria-label="Article">
      <Toolbar list={list} entry={list.store.of(id).value} />
      <OpenEntry key={id} list={list} id={id} />
    </section>
  );
}
