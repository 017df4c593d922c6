import { useEffect } from 'preact/hooks';
import { type Loaded, useLoaded } from '../../shared/api/use-loaded.js';
import { api } from '../api/client.js';

const POLL_MS = 600;

export function isUnderWay({ status }: { status: string }): boolean {
  return status === 'pending' || status === 'in_progress';
}

/** Loads a task or an import again and again until it has ended. */
export function useProgress<Work extends { status: string }>(path: string): Loaded<Work> {
  const loaded = useLoaded((signal) => api.get<Work>(path, {}, signal), [path]);
  useEffect(() => {
    if (!loaded.value || !isUnderWay(loaded.value)) return;
    const timer = setTimeout(loaded.reload, POLL_MS);
    return () => clearTimeout(timer);
  }, [loaded.value, loaded.error]);
  return loaded;
}
