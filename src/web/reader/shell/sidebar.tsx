import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatCount } from '../../shared/format/numbers.js';
import { navigate } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { Icon } from '../../shared/ui/icon.js';
import { Menu } from '../../shared/ui/menu.js';
import { categories, labels, sources, totalUnread } from '../state/catalog.js';
import { drawerOpen, hasRoomForSidebar } from '../parts/screen.js';
import { user } from '../session/session.js';
import { signOut } from '../session/sign-out.js';
import { showShortcuts } from './keyboard.js';
import { CategoryLinks, NavLink, SourceLinks } from './sidebar-links.js';
import './sidebar.css';

function go(href: string): () => void {
  return () => {
    drawerOpen.value = false;
    navigate(href);
  };
}

function MainLinks(): VNode {
  return (
    <div>
      <NavLink segments={[]} icon={<Icon name="dot" />} text="Unread" count={totalUnread.value} />
      <NavLink segments={['all']} icon={<Icon name="list" />} text="All entries" />
      <NavLink segments={['starred']} icon={<Icon name="star" />} text="Starred" />
      <NavLink segments={['bookmarks']} icon={<Icon name="bookmark" />} text="Read later" />
    </div>
  );
}

function LabelLinks(): VNode | null {
  if (labels.value.length === 0) return null;
  return (
    <div>
      <h2>Labels</h2>
      {labels.value.map(({ name, unread }) => (
        <NavLink key={name} segments={['label', name]} icon={<Icon name="label" />} text={name} count={unread} />
      ))}
    </div>
  );
}

function Navigation(): VNode {
  const failing = sources.value.filter(({ error }) => error !== null).length;
  return (
    <nav class="sidebar" aria-label="Main">
      <div class="sidebar-bar">
        <p class="brand">
          <span class="logo" /> Feedlog
        </p>
        <Button icon="add" label="Add a source" onClick={go('#/add')} />
      </div>
      <div class="sidebar-links">
        <MainLinks />
        <LabelLinks />
        {sources.value.length > 0 && (
          <div>
            <h2>Sources</h2>
            <ul>
              {categories.value.map((category) => (
                <CategoryLinks key={category.id} category={category} />
              ))}
              <SourceLinks category={null} />
            </ul>
          </div>
        )}
      </div>
      <div class="sidebar-foot">
        <NavLink
          segments={['sources']}
          icon={<Icon name="settings" />}
          text="Manage sources"
          warning={failing > 0 && `${formatCount(failing, 'source')} failing`}
        />
        <Menu
          label="More"
          items={[
            ['Rules', go('#/rules')],
            ['Shared feeds', go('#/shares')],
            ['Scrape a page', go('#/scrape')],
            ['Already read', go('#/read')],
            ['Settings', go('#/settings')],
            ['Keyboard shortcuts', showShortcuts],
            [`Sign out ${user.value?.username ?? ''}`, signOut],
          ]}
        />
      </div>
    </nav>
  );
}

function Drawer(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const isOpen = drawerOpen.value;
  useLayoutEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);
  return (
    <dialog
      class="drawer"
      aria-label="Menu"
      ref={dialog}
      onCancel={() => (drawerOpen.value = false)}
      onClick={({ target }) => target === dialog.current && (drawerOpen.value = false)}
    >
      {isOpen && <Navigation />}
    </dialog>
  );
}

export function Sidebar(): VNode {
  return hasRoomForSidebar.value ? <Navigation /> : <Drawer />;
}
