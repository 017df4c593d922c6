import type { VNode } from 'preact';
import type { Import } from '../../../features/imports/runs/import.contract.js';
import { formatCount } from '../../shared/format/numbers.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { Page, Section } from '../parts/page.js';
import { isUnderWay, useProgress } from '../parts/use-progress.js';
import { Skipped } from './skipped.js';

const STEPS: Record<NonNullable<Import['progress']>['step'], string> = {
  downloading: 'Reading the other account',
  fetching: 'Fetching the feeds',
  keeping: 'Keeping the entries that the feeds no longer offer',
  finishing: 'Finishing',
};

function Progress({ progress }: Pick<Import, 'progress'>): VNode {
  return (
    <label class="field">
      {progress ? STEPS[progress.step] : 'Starting'}…
      <progress max={progress?.total || undefined} value={progress?.total ? progress.done : undefined} />
    </label>
  );
}

export function ImportPage({ id }: { id: string }): VNode {
  const loaded = useProgress<Import>(`import/${encodeURIComponent(id)}`);
  return (
    <Page title="Import">
      <WhenLoaded loaded={loaded}>
        {(run) => (
          <>
            <Section
              title={isUnderWay(run) ? 'Under way' : run.error ? 'The import failed' : 'The import is done'}
              intro={isUnderWay(run) && 'It goes on if you leave this page.'}
            >
              {isUnderWay(run) && <Progress progress={run.progress} />}
              {run.error && <p class="callout danger">{run.error}</p>}
              <p role="status">
                {formatCount(run.sources, 'source')} and {formatCount(run.entries, 'entry', 'entries')} came in.
              </p>
              <div class="row">
                <a class="button primary" href={run.error ? '#/add' : '#/'}>
                  {run.error ? 'Try again' : 'Start reading'}
                </a>
              </div>
            </Section>
            {run.skipped.length > 0 && (
              <Section title="Left out">
                <Skipped skipped={run.skipped} />
              </Section>
            )}
          </>
        )}
      </WhenLoaded>
    </Page>
  );
}
