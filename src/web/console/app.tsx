import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { formatExactTime } from '../shared/format/time.js';
import { hrefOf, route } from '../shared/router.js';
import { Button } from '../shared/ui/button.js';
import { Dialogs } from '../shared/ui/dialog.js';
import { Notices } from '../shared/ui/notices.js';
import { Storage } from './accounts/storage.js';
import { Users } from './accounts/users.js';
import { Log } from './events/log.js';
import { Timeline } from './events/timeline.js';
import { signOut, token } from './server/admin.js';
import { trouble, watchServer } from './server/health.js';
import { SignIn } from './sign-in.js';
import { FailingFeeds } from './work/failing-feeds.js';
import { Overview } from './work/overview.js';
import { Tasks } from './work/tasks.js';

const OVERVIEW = { segment: '', name: 'Overview', View: Overview };
const VIEWS = [
  OVERVIEW,
  { segment: 'feeds', name: 'Failing feeds', View: FailingFeeds },
  { segment: 'tasks', name: 'Tasks', View: Tasks },
  { segment: 'log', name: 'Log', View: Log },
  { segment: 'timeline', name: 'Timeline', View: Timeline },
  { segment: 'users', name: 'Users', View: Users },
  { segment: 'storage', name: 'Storage', View: Storage },
];

export function App(): VNode {
  return (
    <>
      {token.value ? <Console /> : <SignIn />}
      <Dialogs />
      <Notices />
    </>
  );
}

function Console(): VNode {
  const current = VIEWS.find(({ segment }) => segment === route.value.segments[0]) ?? OVERVIEW;
  const main = useRef<HTMLElement>(null);
  useEffect(watchServer, []);
  useEffect(() => {
    document.title = `${current.name} · Feedlog console`;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [current]);
  return (
    <>
      <header class="top">
        <div class="row">
          <span class="logo" />
          <b class="grow">Console</b>
          <a href="./">Reader</a>
          <a href="docs">API</a>
          <Button kind="quiet" onClick={signOut}>
            Sign out
          </Button>
        </div>
        <nav aria-label="Views">
          {VIEWS.map((view) => (
            <a key={view.segment} href={hrefOf([view.segment])} aria-current={view === current ? 'page' : undefined}>
              {view.name}
            </a>
          ))}
        </nav>
      </header>
      <main ref={main} class="stack" tabIndex={-1}>
        {trouble.value && (
          <p class="callout warning trouble" role="alert">
            {trouble.value.message} What is shown may be out of date since {formatExactTime(trouble.value.since)}.
          </p>
        )}
        <h1>{current.name}</h1>
        <current.View />
      </main>
    </>
  );
}
