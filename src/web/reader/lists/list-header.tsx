import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { hrefOf, navigate } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { closeDialog, openDialog } from '../../shared/ui/dialog.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { Icon } from '../../shared/ui/icon.js';
import { Menu, type MenuItem } from '../../shared/ui/menu.js';
import { prefer, preferences } from '../state/preferences.js';
import { DrawerButton } from '../parts/drawer-button.js';
import { useTitle } from '../parts/use-title.js';
import { openEntryId, restart } from './current-list.js';
import type { EntryList } from './entry-list.js';
import { canMarkAllRead, markAllRead } from './mark-all-read.js';
import { refresh } from './refresh.js';
import { filtersOf, hrefOfView, type ListView, titleOfView } from './view.js';

function askForDay(view: ListView): void {
  const today = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const show = (values: FormValues): void => {
    closeDialog();
    navigate(hrefOfView({ ...view, q: undefined, on: values.text('day') }));
  };
  openDialog(
    'This list on an earlier day',
    <Form submit="Show" onSubmit={show} onCancel={closeDialog}>
      <TextField
        label="Day"
        name="day"
        type="date"
        max={today}
        defaultValue={view.on ?? today}
        hint="You see the entries, their text and your marks as they were at the end of that day."
        required
      />
    </Form>,
  );
}

function menuOf(list: EntryList): (MenuItem | false)[] {
  const { view } = list;
  const filters = filtersOf(view);
  const { source, category, q } = filters;
  const show = filters.is_read === false ? 'all' : 'unread';
  const order = preferences.value.order === 'newest' ? 'oldest' : 'newest';
  const reorder = (): Promise<void> => {
    prefer({ order });
    return restart(list);
  };
  return [
    view.id !== undefined && [
      show === 'all' ? 'Show read entries too' : 'Show only unread entries',
      () => navigate(hrefOfView({ ...view, show })),
    ],
    [`Put the ${order} first`, reorder],
    ['Show as it was on…', () => askForDay(view)],
    !view.on && ['Share as a feed…', () => navigate(hrefOf(['shares'], filters))],
    Boolean(q) && ['Make a rule of this search…', () => navigate(hrefOf(['rules', 'new'], { q, source, category }))],
    source !== undefined && ['Source settings', () => navigate(hrefOf(['sources', source]))],
  ];
}

function SearchField({ view }: { view: ListView }): VNode {
  const kind = view.kind === 'unread' ? 'all' : view.kind;
  const label = kind === 'all' ? 'Search all entries' : `Search in ${titleOfView(view)}`;
  const search = (q: string): void => navigate(hrefOfView(q ? { ...view, kind, q } : { ...view, q: undefined }));
  return (
    <form
      class="search"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        search(event.currentTarget.querySelector('input')?.value.trim() ?? '');
      }}
    >
      <Icon name="search" />
      <input
        id="search"
        type="search"
        aria-label={label}
        placeholder={label}
        defaultValue={view.q ?? ''}
        autocomplete="off"
        enterkeyhint="search"
      />
    </form>
  );
}

export function ListHeader({ list }: { list: EntryList }): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  const title = titleOfView(list.view);
  const isReading = openEntryId.value !== undefined;
  useTitle(isReading ? undefined : title);
  useLayoutEffect(() => {
    // The rows take the focus from here if one of them is selected.
    if (!isReading) heading.current?.focus({ preventScroll: true });
  }, [isReading]);
  return (
    <header class="list-header">
      <div class="list-heading">
        <DrawerButton />
        <h1 id="list-title" ref={heading} tabIndex={-1}>
          <bdi>{title}</bdi>
        </h1>
        {canMarkAllRead(list) && <Button icon="checkAll" label="Mark all as read" onClick={() => markAllRead(list)} />}
        {!list.view.on && <Button icon="refresh" label="Refresh" onClick={() => refresh(list)} />}
        <Menu label="List options" items={menuOf(list)} />
      </div>
      {/* The search index has only today's text. */}
      {!list.view.on && <SearchField view={list.view} />}
    </header>
  );
}
