import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatExactTime } from '../../shared/format/time.js';
import { route } from '../../shared/router.js';
import { Select, TextField } from '../../shared/ui/fields.js';
import { Filters } from '../parts/filters.js';
import { admin } from '../server/admin.js';
import { usePolled } from '../server/use-polled.js';
import { EventItem } from './event-item.js';
import { EventsPanel } from './events-panel.js';

const TYPES_EVERY_MS = 3_600_000;

export function Log(): VNode {
  const { stream, type, actor, correlationId, since, until } = route.value.query;
  const [searches, setSearches] = useState(0);
  const { value: types } = usePolled(
    (signal) => admin.all<string>('admin/event-types', {}, signal),
    [],
    () => TYPES_EVERY_MS,
  );
  const offered = (types ?? (type ? [type] : [])).map((name) => [name, name] as const);
  const query = { stream, type, actor, correlationId, since: inUtc(since, 0), until: inUtc(until, 999) };
  return (
    <>
      <Filters submit="Search" onSubmit={() => setSearches(searches + 1)}>
        <Select key={type} label="Type" name="type" initial={type} options={[['', 'Any'], ...offered]} />
        <TextField label="Stream" name="stream" placeholder="feed-1" />
        <TextField label="Actor" name="actor" placeholder="operator, or a user's id" />
        <TextField label="Correlation id" name="correlationId" />
        <TextField label="Since" name="since" type="datetime-local" step={1} />
        <TextField label="Until" name="until" type="datetime-local" step={1} />
      </Filters>
      <EventsPanel key={searches} query={{ ...query, order: 'newest' }} follow={false}>
        {(events) =>
          events.map((event) => (
            <EventItem key={event.id} event={event} time={formatExactTime(event.at)} note={event.stream} />
          ))
        }
      </EventsPanel>
    </>
  );
}

/** The fields hold local times, to the second. A time that is not one goes as it is, for the server to refuse. */
function inUtc(local: string | undefined, milliseconds: number): string | undefined {
  return (local && new Date(Date.parse(local) + milliseconds).toJSON()) ?? local;
}
