import type { VNode } from 'preact';

const LOOKS: Partial<Record<string, [text: string, tone: string]>> = {
  pending: ['waiting', ''],
  in_progress: ['running', 'accent'],
  completed: ['done', 'good'],
  failed: ['failed', 'danger'],
  skipped: ['skipped', 'warning'],
};

export function StatusBadge({ status }: { status: string }): VNode {
  const [text, tone] = LOOKS[status] ?? [status, ''];
  return <span class={`badge ${tone}`}>{text}</span>;
}
