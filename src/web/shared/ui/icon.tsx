import type { VNode } from 'preact';

/** Outlines on a grid of 20 by 20. */
const PATHS = {
  add: 'M10 4v12M4 10h12',
  back: 'M12 4l-6 6 6 6',
  bookmark: 'M5.5 3.5h9v13L10 13.2l-4.5 3.3z',
  check: 'M4 10.5l4 4 8-9',
  checkAll: 'M2 10.5l3.5 3.5L13 6M10 13.5l.5.5L18 6',
  close: 'M5 5l10 10M15 5L5 15',
  comment: 'M3.5 4.5h13v9H9l-3.5 3v-3h-2z',
  document: 'M5 3h6.5L15 6.5V17H5zM8 10h4M8 13h4',
  dot: 'M10 5.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9z',
  down: 'M5 7.5l5 5 5-5',
  external: 'M8.5 5H4v11h11v-4.5M11.5 3.5h5v5M16.5 3.5L9.5 10.5',
  filter: 'M3.5 4.5h13l-5 6v5l-3-1.5v-3.5z',
  history: 'M10 3a7 7 0 100 14 7 7 0 000-14zM10 6v4l2.5 2',
  label: 'M3.5 3.5h6l7.5 7.5-6 6-7.5-7.5zM7 7h.01',
  list: 'M4 5.5h12M4 10h12M4 14.5h8',
  menu: 'M3.5 5.5h13M3.5 10h13M3.5 14.5h13',
  more: 'M4.5 9.5a.5.5 0 100 1 .5.5 0 000-1zM10 9.5a.5.5 0 100 1 .5.5 0 000-1zM15.5 9.5a.5.5 0 100 1 .5.5 0 000-1z',
  refresh: 'M16 10a6 6 0 11-2-4.5L16 7.5M16 3.5v4h-4',
  search: 'M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l4 4',
  settings: 'M3.5 6.5h7m4 0h2M3.5 13.5h2m4 0h7M12.5 4.5a2 2 0 100 4 2 2 0 000-4zM7.5 11.5a2 2 0 100 4 2 2 0 000-4z',
  star: 'M10 3l2.2 4.5 4.9.7-3.5 3.5.8 4.9L10 14.3l-4.4 2.3.8-4.9-3.5-3.5 4.9-.7z',
  trash: 'M4 6h12M8 6V3.5h4V6M5.5 6l.8 10.5h7.4L14.5 6',
  up: 'M5 12.5l5-5 5 5',
  warning: 'M10 3.5l7.5 13h-15zM10 8.5v3.5M10 14.3h.01',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
