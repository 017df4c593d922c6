import type { VNode } from 'preact';
import type { ManagedTask } from '../../../features/operations/admin/work.contract.js';
import type { Page } from '../../shared/api/client.js';
import { route } from '../../shared/router.js';
import { Select, TextField } from '../../shared/ui/fields.js';
import { Time } from '../../shared/ui/time.js';
import { Filters } from '../parts/filters.js';
import { PagedPanel } from '../parts/paged-panel.js';
import { StatusBadge } from '../../shared/ui/status-badge.js';
import { StreamLink } from '../parts/stream-link.js';

const STATUSES = [
  ['', 'Any'],
  ['pending', 'Pending'],
  ['in_progress', 'In progress'],
  ['completed', 'Completed'],
  ['failed', 'Failed'],
] as const;

export function Tasks(): VNode {
  const { q, status } = route.value.query;
  return (
    <>
      <Filters submit="Search">
        <TextField label="Part of an address, or a task id" name="q" type="search" />
        <Select key={status} label="Status" name="status" initial={status} options={[...STATUSES]} />
      </Filters>
      <PagedPanel<Page<ManagedTask>>
        name="Task list"
        path="admin/tasks"
        query={{ q, status }}
        none="There are no such tasks."
      >
        {({ items }) => (
          <ul class="plain">
            {items.map((task) => (
              <Task key={task.taskId} task={task} />
            ))}
          </ul>
        )}
      </PagedPanel>
    </>
  );
}

function Task({ task: { taskId, url, status, error, stages, username, createdAt } }: { task: ManagedTask }): VNode {
  const steps =
    error?.stage === 'scrape'
      ? []
      : Object.entries(stages).flatMap(([name, stage]) => (stage ? { name, ...stage } : []));
  const skipped = steps.filter((step) => step.status === 'skipped');
  return (
    <li class="item">
      <div class="grow">
        <StreamLink stream={`task-${taskId}`}>{url ?? taskId}</StreamLink>
        <p class="hint">
          {username} · <Time at={createdAt} />
        </p>
        {error && <p class="failure">{error.message}</p>}
      </div>
      <StatusBadge status={status} />
      <div class="row whole">
        {steps.map((step) => (
          <StatusBadge key={step.name} of={step.name} status={step.status} />
        ))}
      </div>
      {skipped.map(({ name, reason }) => (
        <p key={name} class="hint whole">
          {name}: {reason}
        </p>
      ))}
    </li>
  );
}
