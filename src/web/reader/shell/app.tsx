import { computed } from '@preact/signals';
import type { VNode } from 'preact';
import { formatCount } from '../../shared/format/numbers.js';
import { route } from '../../shared/router.js';
import { Dialogs } from '../../shared/ui/dialog.js';
import { Notices } from '../../shared/ui/notices.js';
import { Failure } from '../../shared/ui/when-loaded.js';
import { reachable } from '../api/client.js';
import { ArticlePane } from '../article/article-pane.js';
import { catalog } from '../state/catalog.js';
import { outbox } from '../state/outbox.js';
import { currentList, openEntryId } from '../lists/current-list.js';
import type { EntryList } from '../lists/entry-list.js';
import { ListPane } from '../lists/list-pane.js';
import { lazy } from '../parts/lazy.js';
import { hasRoomForTwoPanes } from '../parts/screen.js';
import { checkSession, session, sessionError, user } from '../session/session.js';
import { SignIn } from '../session/sign-in.js';
import { Sidebar } from './sidebar.js';
import './shell.css';

const OtherView = lazy(async () => (await import('./other-views.js')).OtherView);

/** An account without sources is welcomed in place of its empty unread list. */
const isNewAccount = computed(() => catalog.value?.sources.length === 0 && route.value.segments.length === 0);

function Panes({ list }: { list: EntryList }): VNode {
  const id = openEntryId.value;
  const twoPanes = hasRoomForTwoPanes.value;
  return (
    <>
      <ListPane list={list} covered={id !== undefined && !twoPanes} />
      {id !== undefined && <ArticlePane list={list} id={id} />}
      {id === undefined && twoPanes && (
        <div class="empty">
          <p>Choose an entry to read.</p>
          <p class="small">
            <kbd>j</kbd> and <kbd>k</kbd> move, <kbd>o</kbd> opens, and <kbd>?</kbd> shows all the keys.
          </p>
        </div>
      )}
    </>
  );
}

function Main(): VNode {
  const list = currentList.value;
  return (
    <main id="main" tabIndex={-1}>
      {list && !isNewAccount.value ? <Panes key={list} list={list} /> : <OtherView />}
    </main>
  );
}

function OfflineNote(): VNode {
  const waiting = outbox.size.value;
  return (
    <div class="offline-note" role="status">
      {!reachable.value && (
        <p>
          Offline.{' '}
          {waiting > 0
            ? `Your changes to ${formatCount(waiting, 'entry', 'entries')} will be sent later.`
            : 'You can read what is on this device.'}
        </p>
      )}
    </div>
  );
}

function Reader(): VNode {
  return (
    <div class="reader">
      <button type="button" class="skip-link" onClick={() => document.getElementById('main')?.focus()}>
        Skip the sidebar
      </button>
      <OfflineNote />
      <Sidebar />
      <Main />
    </div>
  );
}

function Entrance(): VNode | null {
  if (session.value) return <SignIn session={session.value} />;
  return sessionError.value === undefined ? null : (
    <main class="sign-in">
      <Failure error={sessionError.value} retry={checkSession} />
    </main>
  );
}

export function App(): VNode {
  return (
    <>
      {user.value ? <Reader /> : <Entrance />}
      <Dialogs />
      <Notices />
    </>
  );
}
