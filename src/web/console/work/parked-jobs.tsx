import type { VNode } from 'preact';
import type { JobView } from '../../../features/operations/admin/work.contract.js';
import type { Page } from '../../shared/api/client.js';
import { formatCount } from '../../shared/format/numbers.js';
import { hrefOf } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { PagedPanel } from '../parts/paged-panel.js';
import { admin } from '../server/admin.js';

export function ParkedJobs(): VNode {
  return (
    <PagedPanel<Page<JobView>>
      name="Parked jobs"
      heading={<h2>Parked jobs</h2>}
      path="admin/jobs"
      query={{ state: 'parked' }}
      none="No job is parked."
    >
      {({ items }, reload) => (
        <ul class="plain">
          {items.map(({ id, error, attempts, correlationId }) => (
            <li key={id} class="item">
              <div class="grow">
                <a href={hrefOf(['log'], { correlationId })}>{id}</a>
                <p class="failure">{error}</p>
                <p class="hint">{formatCount(attempts, 'attempt')}</p>
              </div>
              <Button
                label={`Retry ${id}`}
                onClick={() => admin.post(`admin/jobs/${encodeURIComponent(id)}/retry`).then(reload)}
              >
                Retry
              </Button>
            </li>
          ))}
        </ul>
      )}
    </PagedPanel>
  );
}
