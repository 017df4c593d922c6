import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Pruned, PruneProgress } from '../../../features/retention/retention.contract.js';
import { formatBytes, formatCount } from '../../shared/format/numbers.js';
import { Button } from '../../shared/ui/button.js';
import { confirmAction } from '../../shared/ui/dialog.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { Panel } from '../parts/panel.js';
import { admin } from '../server/admin.js';
import { usePolled } from '../server/use-polled.js';

const PATH = 'admin/prune';

/** A dry run's result with the age that it was for, or a real prune's. */
type Outcome = Pruned & { olderThanDays?: number; isDone: boolean };

/** A prune is offered only after its dry run, so the operator has seen what will go. */
export function Prune({ onPruned }: { onPruned: () => void }): VNode {
  const progress = usePolled((signal) => admin.get<PruneProgress>(PATH, {}, signal), []);
  const [outcome, setOutcome] = useState<Outcome>();
  const dryRun = async (values: FormValues): Promise<void> => {
    const olderThanDays = values.number('days') ?? undefined;
    setOutcome({ ...(await admin.post<Pruned>(PATH, { olderThanDays, dryRun: true })), olderThanDays, isDone: false });
  };
  const askToPrune = (planned: Outcome): void =>
    confirmAction({
      title: 'Prune?',
      text: `This removes about ${amountOf(planned)}. It cannot be undone.`,
      verb: 'Prune for good',
      run: async () => {
        setOutcome({ ...(await admin.post<Pruned>(PATH, { olderThanDays: planned.olderThanDays })), isDone: true });
        onPruned();
      },
    });
  return (
    <Panel name="Pruning" heading={<h2>Pruning</h2>} loaded={progress}>
      {({ running }) => (
        <>
          <p>
            A prune erases the feeds that nobody uses. It can also remove old entries, except those that someone keeps
            or that their feed still offers.
          </p>
          <Form submit="Dry run" onSubmit={dryRun} onInput={() => setOutcome(undefined)}>
            <TextField
              label="Remove entries older than, in days"
              hint="Leave it empty to keep all entries of the feeds in use."
              name="days"
              type="number"
              min={0}
              step="any"
            />
          </Form>
          {running && <progress max={running.feeds} value={running.checkedFeeds} aria-label="The prune" />}
          {outcome && (
            <div class="callout row spread" role="status">
              {outcome.isDone ? 'Removed' : 'A prune would remove'} {amountOf(outcome)}.
              {!outcome.isDone && outcome.feeds + outcome.entries > 0 && (
                <Button kind="danger" onClick={() => askToPrune(outcome)}>
                  Prune
                </Button>
              )}
            </div>
          )}
        </>
      )}
    </Panel>
  );
}

function amountOf({ feeds, entries, bytes }: Pruned): string {
  return `${formatCount(feeds, 'feed')} and ${formatCount(entries, 'entry', 'entries')} (${formatBytes(bytes)})`;
}
