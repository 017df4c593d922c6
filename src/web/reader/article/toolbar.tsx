import type { VNode } from 'preact';
import { hrefOf, navigate } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { Icon } from '../../shared/ui/icon.js';
import { Menu, type MenuItem } from '../../shared/ui/menu.js';
import type { Entry } from '../api/types.js';
import { toggle } from '../state/marks.js';
import { closeEntry } from '../lists/current-list.js';
import type { EntryList } from '../lists/entry-list.js';
import { moveBy, selectedIndex } from '../lists/moving.js';
import { hasRoomForTwoPanes } from '../parts/screen.js';
import { NEW_TAB, webAddress } from '../text/links.js';
import { showHistory } from './entry-history.js';
import { analyse, fetchFullText } from './full-text.js';
import { editLabels } from './labels-dialog.js';

function menuOf(entry: Entry): (MenuItem | false)[] {
  const { id, source, title } = entry;
  const url = webAddress(entry.url);
  const isNarrow = !hasRoomForTwoPanes.value;
  return [
    isNarrow && ['Labels…', () => editLabels(entry)],
    isNarrow && url !== undefined && ['Open the original', () => open(url, '_blank', 'noreferrer')],
    url !== undefined && source !== null && ['Fetch the full text', () => fetchFullText(id)],
    url !== undefined && ['Keywords, sentiment and translation', () => analyse(id)],
    ['History and edits', () => showHistory(id)],
    source !== null && ['Make a rule for this source…', () => navigate(hrefOf(['rules', 'new'], { source }))],
    url !== undefined &&
      'share' in navigator && [
        'Send the link…',
        // It rejects when the user changes their mind.
        () => navigator.share({ url, title: title ?? undefined }).catch(() => undefined),
      ],
  ];
}

function Actions({ entry }: { entry: Entry }): VNode {
  const { id } = entry;
  const url = webAddress(entry.url);
  return (
    <>
      <Button icon="dot" label="Keep unread" pressed={!entry.is_read} onClick={() => toggle(id, 'is_read')} />
      <Button icon="star" label="Star" pressed={entry.is_starred} onClick={() => toggle(id, 'is_starred')} />
      <Button
        icon="bookmark"
        label="Read later"
        pressed={entry.is_bookmarked}
        onClick={() => toggle(id, 'is_bookmarked')}
      />
      {hasRoomForTwoPanes.value && <Button icon="label" label="Labels" onClick={() => editLabels(entry)} />}
      {hasRoomForTwoPanes.value && url && (
        <a
          class="button quiet icon-only"
          href={url}
          aria-label="Open the original"
          title="Open the original"
          {...NEW_TAB}
        >
          <Icon name="external" />
        </a>
      )}
      <Menu label="More actions" items={menuOf(entry)} />
    </>
  );
}

export function Toolbar({ list, entry }: { list: EntryList; entry?: Entry }): VNode {
  const index = selectedIndex(list);
  const isLast = index === list.ids.value.length - 1 && list.state.value !== 'partial';
  return (
    <div class="toolbar">
      <Button
        icon={hasRoomForTwoPanes.value ? 'close' : 'back'}
        label="Back to the list"
        onClick={() => closeEntry(list)}
      />
      <div class="toolbar-group">
        <Button icon="up" label="Previous entry" disabled={index <= 0} onClick={() => void moveBy(list, -1)} />
        <Button icon="down" label="Next entry" disabled={isLast} onClick={() => void moveBy(list, 1)} />
      </div>
      {entry && !list.view.on && <Actions entry={entry} />}
    </div>
  );
}
