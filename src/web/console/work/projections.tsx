import type { VNode } from 'preact';
import type { ProjectionStatus } from '../../../features/operations/projections/projection.contract.js';
import { Button } from '../../shared/ui/button.js';
import { notify } from '../../shared/ui/notices.js';
import { Panel } from '../parts/panel.js';
import { admin } from '../server/admin.js';
import { usePolled } from '../server/use-polled.js';
import { Consumer } from './consumer.js';

const PATH = 'admin/projections';
const WHILE_REBUILDING_MS = 500;

export function Projections(): VNode {
  const loaded = usePolled(
    (signal) => admin.all<ProjectionStatus>(PATH, {}, signal),
    [],
    (projections) => (projections.some(({ rebuild }) => rebuild) ? WHILE_REBUILDING_MS : undefined),
  );
  const act = (method: string, path: string, done: string) => async (): Promise<void> => {
    await admin.send(method, `${PATH}/${path}`);
    notify(done);
    loaded.reload();
  };
  const heading = (
    <>
      <h2>Projections</h2>
      <Button onClick={act('POST', 'rebuild', 'Rebuilding every projection.')}>Rebuild all</Button>
    </>
  );
  const controls = ({ name, rebuild }: ProjectionStatus): VNode => (
    <>
      {rebuild && <progress value={rebuild.progress} aria-label={`The rebuild of ${name}`} />}
      {rebuild && (
        <Button
          key="cancel"
          label={`Cancel the rebuild of ${name}`}
          onClick={act('DELETE', `${name}/rebuild`, `The rebuild of ${name} is cancelled.`)}
        >
          Cancel
        </Button>
      )}
      <Button
        key="rebuild"
        kind="quiet"
        label={`Rebuild ${name}`}
        disabled={rebuild !== null}
        onClick={act('POST', `${name}/rebuild`, `Rebuilding ${name}.`)}
      >
        Rebuild
      </Button>
    </>
  );
  return (
    <Panel name="Projections" heading={heading} loaded={loaded}>
      {(projections) => (
        <ul class="plain">
          {projections.map((status) => (
            <Consumer
              key={status.name}
              path={PATH}
              status={status}
              generation={status.generation}
              onChange={loaded.reload}
            >
              {controls(status)}
            </Consumer>
          ))}
        </ul>
      )}
    </Panel>
  );
}
