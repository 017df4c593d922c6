import type { ComponentChildren, VNode } from 'preact';
import { isTemporary } from '../../shared/api/errors.js';
import type { Loaded } from '../../shared/api/use-loaded.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { trouble } from '../server/health.js';

interface PanelProps<Value> {
  name: string;
  /** Shown above the content. Without it, the panel's name is not shown. */
  heading?: ComponentChildren;
  loaded: Loaded<Value>;
  children: (value: Value) => ComponentChildren;
}

/** A part of a view with data from the server. It takes the focus when a focused control in it is removed. */
export function Panel<Value>({ name, heading, loaded, children }: PanelProps<Value>): VNode {
  const isExplained = trouble.value !== null && isTemporary(loaded.error);
  return (
    <section class="card stack" aria-label={name} tabIndex={-1}>
      {heading && <div class="row spread">{heading}</div>}
      <WhenLoaded loaded={isExplained ? { ...loaded, error: undefined } : loaded}>{children}</WhenLoaded>
    </section>
  );
}
