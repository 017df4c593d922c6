/** A `ref` that focuses its element once that is in the page. The `autofocus` attribute works only at the page's load. */
export function focusSoon(element: HTMLElement | null): void {
  queueMicrotask(() => element?.focus());
}
