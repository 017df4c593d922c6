import { useComputed } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { hrefOf, route } from '../../shared/router.js';
import { Icon } from '../../shared/ui/icon.js';
import type { Category, Source } from '../api/types.js';
import { sources, sourcesById, sourcesIn, unreadIn } from '../state/catalog.js';
import { prefer, preferences } from '../state/preferences.js';
import { goToList } from '../lists/current-list.js';
import { GrowingList } from '../parts/growing-list.js';
import { drawerOpen } from '../parts/screen.js';
import { SourceIcon } from '../parts/source-icon.js';

/** With more sources than this, categories are closed until the user opens them. */
const FEW_SOURCES = 30;

interface NavLinkProps {
  segments: (string | number)[];
  icon?: ComponentChildren;
  text: string;
  count?: number;
  warning?: string | false;
}

/** It renders again only when it becomes or stops being the current one, since there may be thousands. */
export function NavLink({ segments, icon, text, count = 0, warning }: NavLinkProps): VNode {
  const isCurrent = useComputed(() => {
    const shown = route.value.segments;
    return segments.length === 0
      ? shown.length === 0
      : segments.every((segment, index) => String(segment) === shown[index]);
  });
  const href = hrefOf(segments);
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    drawerOpen.value = false;
    goToList(href);
  };
  return (
    <a class="nav-link" href={href} aria-current={isCurrent.value ? 'page' : undefined} onClick={follow}>
      {icon}
      <bdi class="nav-text">{text}</bdi>
      {warning && (
        <span class="nav-warning" role="img" aria-label={warning} title={warning}>
          <Icon name="warning" />
        </span>
      )}
      {count > 0 && (
        <span class="nav-count">
          {count.toLocaleString()}
          <span class="visually-hidden"> unread</span>
        </span>
      )}
    </a>
  );
}

function SourceLink({ source }: { source: Source }): VNode {
  const count = useComputed(() => unreadIn([source]));
  return (
    <li>
      <NavLink
        segments={['source', source.id]}
        icon={<SourceIcon source={source} />}
        text={source.name}
        count={count.value}
        warning={source.error !== null && 'Failing'}
      />
    </li>
  );
}

export function SourceLinks({ category }: { category: number | null }): VNode {
  return (
    <GrowingList items={sourcesIn(category)} render={(source) => <SourceLink key={source.id} source={source} />} />
  );
}

export function CategoryLinks({ category: { id, name } }: { category: Category }): VNode {
  const count = useComputed(() => unreadIn(sourcesIn(id)));
  const holdsCurrent = useComputed(() => {
    const [kind, source = ''] = route.value.segments;
    return kind === 'source' && sourcesById.value.get(source)?.category === id;
  });
  const { expanded } = preferences.value;
  const isOpen = expanded[id] ?? (holdsCurrent.value || sources.value.length <= FEW_SOURCES);
  return (
    <li class="nav-category">
      <button
        type="button"
        class="quiet icon-only"
        aria-label={`Sources in ${name}`}
        aria-expanded={isOpen}
        onClick={() => prefer({ expanded: { ...expanded, [id]: !isOpen } })}
      >
        <Icon name="down" />
      </button>
      <NavLink segments={['category', id]} text={name} count={count.value} />
      {isOpen && (
        <ul>
          <SourceLinks category={id} />
        </ul>
      )}
    </li>
  );
}
