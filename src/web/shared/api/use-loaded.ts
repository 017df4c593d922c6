import { useEffect, useState } from 'preact/hooks';

export interface Loaded<Value> {
  /** Undefined until the first answer for these inputs. It stays during a reload, and after one that fails. */
  value?: Value;
  error?: unknown;
  reload: () => void;
}

/** Loads when the component appears and whenever `inputs` change. An answer for earlier inputs is dropped. */
export function useLoaded<Value>(load: (signal: AbortSignal) => Promise<Value>, inputs: unknown[]): Loaded<Value> {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState<{ key: string; value?: Value; error?: unknown }>({ key });
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    load(signal).then(
      (value) => signal.aborted || setState({ key, value }),
      (error: unknown) => signal.aborted || setState((last) => ({ ...(last.key === key && last), key, error })),
    );
    return () => controller.abort();
  }, [key, reloads]);
  return { ...(state.key === key && state), reload: () => setReloads((count) => count + 1) };
}
