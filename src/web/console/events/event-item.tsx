import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LoggedEvent } from '../../../features/operations/admin/event.contract.js';
import { hrefOf } from '../../shared/router.js';
import { StreamLink } from '../parts/stream-link.js';

export function isFailure({ type }: LoggedEvent): boolean {
  return /(Failed|Gone)$/.test(type);
}

interface EventItemProps {
  event: LoggedEvent;
  time: string;
  /** What to say beside the type. By default the event's own title, address or reason. */
  note?: string;
  startsOpen?: boolean;
}

export function EventItem({ event, time, note = summaryOf(event), startsOpen = false }: EventItemProps): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const { type, at, stream, correlationId, actor } = event;
  const kind = isFailure(event) ? 'failed' : type.endsWith('Skipped') ? 'skipped' : '';
  return (
    <li class={`event ${kind}`}>
      <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <time dateTime={at} title={at}>
            {time}
          </time>
          <b>{type}</b>
          <span class="note">{note}</span>
        </summary>
        {isOpen && (
          <div class="stack">
            <p class="row small">
              <StreamLink stream={stream}>Its stream</StreamLink>
              <a href={hrefOf(['log'], { correlationId })}>All that its request caused</a>
              {actor && <a href={hrefOf(['log'], { actor })}>All by its actor</a>}
            </p>
            <pre>{JSON.stringify(event, null, 2)}</pre>
          </div>
        )}
      </details>
    </li>
  );
}

function summaryOf({ data, unreadable }: LoggedEvent): string {
  const fields = [unreadable, data.stage, data.reason, data.message, data.title ?? data.name ?? data.url, data.stages];
  return fields
    .flat()
    .filter((value) => typeof value === 'string')
    .join(' · ');
}
