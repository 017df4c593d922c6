import type { VNode } from 'preact';
import type { TaskView } from '../../../features/scraping/tasks/task.contract.js';
import { navigate } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { confirmAction } from '../../shared/ui/dialog.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import { PagedTimeline } from '../history/paged-timeline.js';
import { Item, Page, Section } from '../parts/page.js';
import { TASK_STAGE_TITLES } from '../parts/stage-fields.js';
import { useProgress } from '../parts/use-progress.js';
import { Results } from './results.js';
import { StatusBadge } from '../../shared/ui/status-badge.js';

function Steps({ task: { status, error, stages, data } }: { task: TaskView }): VNode {
  const fetching = {
    status: data?.content ? 'completed' : status,
    reason: error?.stage === 'scrape' ? error.message : undefined,
  };
  return (
    <div aria-live="polite">
      <ul class="items">
        {Object.entries({ fetching, ...stages }).map(([name, { status, reason }]) => (
          <Item key={name} title={name === 'fetching' ? 'Content' : (TASK_STAGE_TITLES[name] ?? name)} detail={reason}>
            <StatusBadge status={status} />
          </Item>
        ))}
      </ul>
    </div>
  );
}

export function TaskPage({ id }: { id: string }): VNode {
  const path = `scrape/${encodeURIComponent(id)}`;
  const loaded = useProgress<TaskView>(`${path}?include=data`);
  const erase = (): void =>
    confirmAction({
      title: 'Erase this task?',
      text: 'Its results and its history are erased for good.',
      verb: 'Erase',
      run: () => api.delete(path).then(() => navigate('#/scrape', { replace: true })),
    });
  const actions = loaded.value && (
    <>
      {loaded.value.status === 'failed' && (
        <Button onClick={() => api.post(`${path}/retry`).then(loaded.reload)}>Retry</Button>
      )}
      <Button kind="danger" onClick={erase}>
        Erase
      </Button>
      <a class="button" href="#/scrape">
        Scrape another
      </a>
    </>
  );
  return (
    <Page title="Scrape task" actions={actions}>
      <WhenLoaded loaded={loaded}>
        {(task) => (
          <>
            <Section title="Stages" intro={task.url}>
              <Steps task={task} />
            </Section>
            <Results data={task.data ?? {}} />
            <Section title="History">
              <PagedTimeline path={`${path}/history`} version={task.updatedAt} />
            </Section>
          </>
        )}
      </WhenLoaded>
    </Page>
  );
}
