import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Page } from '../../shared/api/client.js';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { Button } from '../../shared/ui/button.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import type { HistoryItem } from '../api/types.js';
import { Timeline } from './timeline.js';

interface PagedTimelineProps {
  path: string;
  /** The history is loaded again when this changes. */
  version: unknown;
  shows?: (item: HistoryItem) => boolean;
}

const PAGE = { limit: 300 };

function Pages({
  path,
  first,
  shows = () => true,
}: Omit<PagedTimelineProps, 'version'> & { first: Page<HistoryItem> }): VNode {
  const [{ items, next }, setLoaded] = useState(first);
  const loadMore = async (): Promise<void> => {
    const page = await api.get<Page<HistoryItem>>(path, { ...PAGE, cursor: next });
    setLoaded({ items: [...items, ...page.items], next: page.next });
  };
  return (
    <>
      <Timeline items={items.filter(shows)} />
      {next && <Button onClick={loadMore}>Later events</Button>}
    </>
  );
}

/** A history that may be long, oldest first. */
export function PagedTimeline({ path, version, shows }: PagedTimelineProps): VNode {
  const loaded = useLoaded((signal) => api.get<Page<HistoryItem>>(path, PAGE, signal), [path, version]);
  return (
    <WhenLoaded loaded={loaded}>{(first) => <Pages key={first} path={path} first={first} shows={shows} />}</WhenLoaded>
  );
}
