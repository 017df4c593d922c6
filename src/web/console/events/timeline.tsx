import type { VNode } from 'preact';
import type { LoggedEvent } from '../../../features/operations/admin/event.contract.js';
import { formatExactTime } from '../../shared/format/time.js';
import { route } from '../../shared/router.js';
import { Select, TextField } from '../../shared/ui/fields.js';
import { Filters } from '../parts/filters.js';
import { EventItem, isFailure } from './event-item.js';
import { EventsPanel } from './events-panel.js';

const TASK_ID = /^(t[\da-f]+|entry-\d+)$/;
const MAX_ELAPSED_SECONDS = 600;

/** The events of one stream. */
export function Timeline(): VNode {
  const { stream, order } = route.value.query;
  const items = (events: LoggedEvent[]): VNode[] => {
    const latestFailure = order ? events.find(isFailure) : undefined;
    return events.map((event) => (
      <EventItem
        key={event.id}
        event={event}
        time={timeOf(event, order ? undefined : events[0])}
        startsOpen={event === latestFailure}
      />
    ));
  };
  return (
    <>
      <Filters submit="Show">
        <TextField label="Task id or stream" name="stream" placeholder="feed-1" required />
        <Select
          key={order}
          label="Order"
          name="order"
          initial={order}
          options={[
            ['', 'Oldest first'],
            ['newest', 'Newest first'],
          ]}
        />
      </Filters>
      {stream && (
        <EventsPanel query={{ stream: TASK_ID.test(stream) ? `task-${stream}` : stream, order }} follow>
          {items}
        </EventsPanel>
      )}
    </>
  );
}

/** The time since the first event, if that is short. */
function timeOf(event: LoggedEvent, first = event): string {
  const seconds = (Date.parse(event.at) - Date.parse(first.at)) / 1000;
  const isSoonAfter = event !== first && seconds >= 0 && seconds < MAX_ELAPSED_SECONDS;
  return isSoonAfter ? `+${seconds.toFixed(3)} s` : formatExactTime(event.at);
}
