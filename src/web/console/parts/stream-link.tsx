import type { ComponentChildren, VNode } from 'preact';
import { hrefOf } from '../../shared/router.js';

/** A task's timeline is short and opens at its start. Any other opens at its latest events, where a failure would be. */
export function StreamLink({ stream, children }: { stream: string; children?: ComponentChildren }): VNode {
  const order = stream.startsWith('task-') ? undefined : 'newest';
  return <a href={hrefOf(['timeline'], { stream, order })}>{children ?? stream}</a>;
}
