import type { VNode } from 'preact';
import type { LoggedEvent } from '../../../features/operations/admin/event.contract.js';
import type { Query } from '../../shared/api/client.js';
import { Button } from '../../shared/ui/button.js';
import { Panel } from '../parts/panel.js';
import { useEvents } from './use-events.js';

interface EventsPanelProps {
  query: Query;
  follow: boolean;
  children: (events: LoggedEvent[]) => VNode[];
}

export function EventsPanel({ query, follow, children }: EventsPanelProps): VNode {
  const loaded = useEvents(query, follow);
  return (
    <Panel name="Events" loaded={loaded}>
      {({ events, next }) => (
        <>
          {events.length > 0 ? (
            <ol class="plain">{children(events)}</ol>
          ) : (
            <p class="muted">There are no such events.</p>
          )}
          {next && (
            <div class="row">
              <Button onClick={loaded.showMore}>{query.order === 'newest' ? 'Earlier events' : 'Later events'}</Button>
            </div>
          )}
          <p class="hint">{follow ? 'New events appear by themselves.' : 'Search again to see newer events.'}</p>
        </>
      )}
    </Panel>
  );
}
