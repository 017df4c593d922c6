import '../shared/styles/index.css';
import { effect, untracked } from '@preact/signals';
import { render } from 'preact';
import { navigate, route } from '../shared/router.js';
import { closeDialog } from '../shared/ui/dialog.js';
import { keepFocus } from '../shared/ui/keep-focus.js';
import { notify, notifyFailure } from '../shared/ui/notices.js';
import { loadCopiedCatalog } from './state/catalog.js';
import { followChanges } from './state/live.js';
import { outbox } from './state/outbox.js';
import { currentList, followRoute } from './lists/current-list.js';
import { takeRememberedAddress } from './session/return-address.js';
import { user, watchSession } from './session/session.js';
import { ENTRANCES } from './session/sign-in.js';
import { App } from './shell/app.js';
import { installServiceWorker } from './shell/install.js';
import { listenToKeys } from './shell/keyboard.js';

const isSignedInAtStart = user.peek() !== null;

function leaveEntrance(): void {
  const { segments, query } = route.value;
  if (!ENTRANCES.includes(segments[0] ?? '')) return;
  // A signed-in user comes back here when linking single sign-on fails.
  if (query.error) notifyFailure(query.error, 'Single sign-on failed:');
  if (isSignedInAtStart && segments[0] === 'invitation')
    notify('You are signed in. To use an invitation, sign out and open it again.');
  navigate('#/', { replace: true });
}

function startReading(userId: string): void {
  outbox.open(userId);
  leaveEntrance();
  navigate(takeRememberedAddress() || location.hash || '#/', { replace: true });
  effect(leaveEntrance);
  followRoute();
  listenToKeys();
  // The list loads first, beside the sidebar that the device had last.
  void Promise.allSettled([loadCopiedCatalog(), currentList.peek()?.settled()]).then(() => {
    followChanges();
    installServiceWorker();
  });
}

// The user never changes from one to another without a new load of the page.
effect(() => {
  const id = user.value?.id;
  if (id) untracked(() => startReading(id));
});
watchSession();
addEventListener('popstate', closeDialog);
keepFocus();
render(<App />, document.body);
