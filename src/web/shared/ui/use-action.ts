import { useRef, useState } from 'preact/hooks';

/** Runs an action one at a time, so that a double click does it once. */
export function useAction<Args extends unknown[]>(
  action: (...args: Args) => unknown,
  onFailure: (error: unknown) => void,
): { run: (...args: Args) => void; busy: boolean } {
  const running = useRef(false);
  const [busy, setBusy] = useState(false);
  const run = (...args: Args): void => {
    if (running.current) return;
    const result = action(...args);
    if (!(result instanceof Promise)) return;
    setBusy((running.current = true));
    void result.catch(onFailure).finally(() => setBusy((running.current = false)));
  };
  return { run, busy };
}
