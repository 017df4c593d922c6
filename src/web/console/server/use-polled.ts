import { useEffect } from 'preact/hooks';
import { type Loaded, useLoaded } from '../../shared/api/use-loaded.js';

const POLL_MS = 3000;

/**
 * As `useLoaded`, and loads again a while after each answer or failure, so a view recovers from an outage by itself.
 * `pauseMs` may choose that time from the latest value.
 */
export function usePolled<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  inputs: unknown[],
  pauseMs: (value: Value) => number | undefined = () => undefined,
): Loaded<Value> {
  const loaded = useLoaded(load, inputs);
  const { value, error, reload } = loaded;
  useEffect(() => {
    if (value === undefined && error === undefined) return;
    const timer = setInterval(
      () => {
        if (document.hidden) return;
        clearInterval(timer);
        reload();
      },
      (value === undefined ? undefined : pauseMs(value)) ?? POLL_MS,
    );
    return () => clearInterval(timer);
  }, [value, error]);
  return loaded;
}
