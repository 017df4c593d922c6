import type { VNode } from 'preact';
import { formatExactTime, formatRelative } from '../format/time.js';

export function Time({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={formatExactTime(at)}>
      {formatRelative(at)}
    </time>
  );
}
