import type { VNode } from 'preact';
import type { SagaStatus } from '../../../features/operations/projections/projection.contract.js';
import { Panel } from '../parts/panel.js';
import { admin } from '../server/admin.js';
import { usePolled } from '../server/use-polled.js';
import { Consumer } from './consumer.js';

const PATH = 'admin/sagas';

export function Sagas(): VNode {
  const loaded = usePolled((signal) => admin.all<SagaStatus>(PATH, {}, signal), []);
  return (
    <Panel name="Sagas" heading={<h2>Sagas</h2>} loaded={loaded}>
      {(sagas) => (
        <ul class="plain">
          {sagas.map((status) => (
            <Consumer key={status.name} path={PATH} status={status} onChange={loaded.reload} />
          ))}
        </ul>
      )}
    </Panel>
  );
}
