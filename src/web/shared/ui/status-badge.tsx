import type { VNode } from 'preact';

const KINDS: Partial<Record<string, string>> = {
  live: 'good',
  completed: 'good',
  rebuilding: 'accent',
  in_progress: 'accent',
  skipped: 'skipped',
  disabled: 'warning',
  stuck: 'danger',
  failed: 'danger',
};

/** The status is always in words too, so colour is never the only sign. */
export function StatusBadge({ status, of }: { status: string; of?: string }): VNode {
  return (
    <span class={`badge ${KINDS[status] ?? ''}`}>
      {of && `${of}: `}
      {status.replace('_', ' ')}
    </span>
  );
}
