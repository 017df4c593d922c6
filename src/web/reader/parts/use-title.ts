import { useLayoutEffect } from 'preact/hooks';

/** Names the tab, and the view in the browser's history. Undefined leaves that to another component. */
export function useTitle(title: string | undefined): void {
  useLayoutEffect(() => {
    if (title) document.title = `${title} · Feedlog`;
  }, [title]);
}
