import { signal } from '@preact/signals';
import type { FunctionComponent } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Failure } from '../../shared/ui/when-loaded.js';

/** A component whose code is loaded when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | 'failed'>();
  return function Lazy(props) {
    const Loaded = loaded.value;
    useLayoutEffect(() => {
      load().then(
        (component) => (loaded.value = component),
        () => (loaded.value = 'failed'),
      );
    }, []);
    // A browser does not ask again for a module that failed, and a new release has other files.
    if (Loaded === 'failed') return <Failure error="This view could not be loaded." retry={() => location.reload()} />;
    return Loaded ? <Loaded {...props} /> : <p class="loading empty">Loading…</p>;
  };
}
