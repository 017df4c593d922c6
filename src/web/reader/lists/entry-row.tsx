import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { formatRelative } from '../../shared/format/time.js';
import { Icon } from '../../shared/ui/icon.js';
import { sourcesById } from '../state/catalog.js';
import { timeOf, titleOf } from '../state/entries.js';
import { SourceIcon } from '../parts/source-icon.js';
import { directionOf } from '../text/direction.js';
import { hostOf } from '../text/links.js';
import { plainText } from '../text/sanitise.js';
import { openEntry } from './current-list.js';
import type { EntryList } from './entry-list.js';
import { hrefOfView } from './view.js';

interface EntryRowProps {
  list: EntryList;
  id: string;
  index: number;
  selected: boolean;
  /** Tab stops at one row only. The arrow keys lead to the others. */
  tabStop: boolean;
}

export function EntryRow({ list, id, index, selected, tabStop }: EntryRowProps): VNode | null {
  const entry = list.store.of(id).value;
  const loadText = (): void => void list.store.loadText(id).catch(() => undefined);
  // A post without a title is shown by its first words.
  const untitled = entry?.title ? undefined : entry?.content;
  const firstWords = useMemo(() => untitled && plainText(untitled.slice(0, 4000)).trim().slice(0, 200), [untitled]);
  useEffect(() => void (entry && !entry.title && loadText()), [id]);
  if (!entry) return null;

  const source = sourcesById.value.get(entry.source ?? '');
  const title = firstWords || titleOf(entry);
  const open = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    openEntry(list, id);
  };
  return (
    <li aria-posinset={index + 1} aria-setsize={-1} style={{ '--index': index }}>
      <a
        class={entry.is_read ? 'entry-row read' : 'entry-row'}
        href={hrefOfView(list.view, id)}
        aria-current={selected || undefined}
        tabIndex={tabStop ? 0 : -1}
        onClick={open}
        onPointerDown={loadText}
      >
        <span class="entry-title" dir={directionOf(title)}>
          {title}
        </span>
        <span class="entry-facts">
          {source && <SourceIcon source={source} />}
          <bdi class="entry-source">{source?.name ?? hostOf(entry.url)}</bdi>
          {entry.labels.length > 0 && <Flag icon="label" text={entry.labels.join(', ')} />}
          {entry.is_bookmarked && <Flag icon="bookmark" text="Read later" />}
          {entry.is_starred && <Flag icon="star" text="Starred" />}
          <time dateTime={timeOf(entry)}>{formatRelative(timeOf(entry))}</time>
          {!entry.is_read && <span class="visually-hidden">Unread</span>}
        </span>
      </a>
    </li>
  );
}

function Flag({ icon, text }: { icon: 'label' | 'bookmark' | 'star'; text: string }): VNode {
  return (
    <span class="entry-flag" role="img" aria-label={text} title={text}>
      <Icon name={icon} />
    </span>
  );
}
