import type { ComponentChildren, VNode } from 'preact';
import { messageOf } from '../api/errors.js';
import type { Loaded } from '../api/use-loaded.js';
import { Button } from './button.js';

export function Failure({ error, retry }: { error: unknown; retry: () => unknown }): VNode {
  return (
    <div class="callout danger row" role="alert">
      <span>{messageOf(error)}</span>
      <Button onClick={retry}>Try again</Button>
    </div>
  );
}

interface WhenLoadedProps<Value> {
  loaded: Loaded<Value>;
  children: (value: Value) => ComponentChildren;
}

/** Shows a value from `useLoaded`, or that it is on its way, or why it failed. */
export function WhenLoaded<Value>({ loaded: { value, error, reload }, children }: WhenLoadedProps<Value>): VNode {
  return (
    <>
      {error !== undefined && <Failure error={error} retry={reload} />}
      {value === undefined ? error === undefined && <p class="loading">Loading…</p> : children(value)}
    </>
  );
}
