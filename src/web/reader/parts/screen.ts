import { type ReadonlySignal, signal } from '@preact/signals';

function matches(query: string): ReadonlySignal<boolean> {
  const media = matchMedia(query);
  const matching = signal(media.matches);
  media.addEventListener('change', () => (matching.value = media.matches));
  return matching;
}

/** The same widths as in shell.css. */
export const hasRoomForSidebar = matches('(min-width: 68rem)');
export const hasRoomForTwoPanes = matches('(min-width: 46rem)');

/** Whether the sidebar covers the page, on a screen with no room for it. */
export const drawerOpen = signal(false);
