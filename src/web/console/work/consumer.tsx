import type { ComponentChildren, VNode } from 'preact';
import type { ProjectionStatus, SagaStatus } from '../../../features/operations/projections/projection.contract.js';
import { Button } from '../../shared/ui/button.js';
import { closeDialog, openDialog } from '../../shared/ui/dialog.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { StatusBadge } from '../../shared/ui/status-badge.js';
import { StreamLink } from '../parts/stream-link.js';
import { trouble } from '../server/health.js';
import { admin } from '../server/admin.js';

interface ConsumerProps {
  /** The list that it is in. */
  path: string;
  status: ProjectionStatus | SagaStatus;
  generation?: number;
  onChange: () => void;
  children?: ComponentChildren;
}

/** A projection or a saga, with the event that it is stuck on. */
export function Consumer({
  path,
  status: { name, state, lag, stuck },
  generation,
  onChange,
  children,
}: ConsumerProps): VNode {
  const skip = async (values: FormValues): Promise<void> => {
    await admin.post(`${path}/${name}/skip`, { event: stuck?.event, reason: values.text('reason') });
    closeDialog();
    onChange();
  };
  const askToSkip = (): void =>
    openDialog(
      `Skip the event in ${name}`,
      <Form submit="Skip" danger onSubmit={skip} onCancel={closeDialog}>
        <TextField
          label="Why may it go on without this event?"
          hint="The log keeps your answer."
          name="reason"
          required
        />
      </Form>,
    );
  return (
    <li class="item compact" tabIndex={-1}>
      <div class="row grow">
        <b>{name}</b>
        <StatusBadge status={trouble.value && state === 'live' ? 'unknown' : state} />
        <span class="muted small">
          lag {lag.toLocaleString()}
          {generation !== undefined && ` · generation ${generation}`}
        </span>
      </div>
      {children && <div class="row">{children}</div>}
      {stuck && (
        <div class="callout danger stack whole">
          <p>{stuck.error}</p>
          <p>
            {stuck.type}, revision {stuck.revision} of <StreamLink stream={stuck.stream} />
          </p>
          <div class="row">
            <Button label={`Retry ${name}`} onClick={() => admin.post(`${path}/${name}/retry`).then(onChange)}>
              Retry
            </Button>
            <Button label={`Skip the event in ${name}`} onClick={askToSkip}>
              Skip
            </Button>
          </div>
        </div>
      )}
    </li>
  );
}
