import type { ComponentChildren, VNode } from 'preact';
import type { Page, Query } from '../../shared/api/client.js';
import { hrefOf, route } from '../../shared/router.js';
import { admin } from '../server/admin.js';
import { usePolled } from '../server/use-polled.js';
import { Panel } from './panel.js';

const PAGE_SIZE = 50;

interface PagedPanelProps<Answer> {
  name: string;
  heading?: ComponentChildren;
  path: string;
  query?: Query;
  /** What to say when the list is empty. */
  none: string;
  children: (answer: Answer, reload: () => void) => ComponentChildren;
}

/** One page of a list, kept current. The page's cursor is in the view's address, so Back returns to the page before. */
export function PagedPanel<Answer extends Page<unknown>>(props: PagedPanelProps<Answer>): VNode {
  const { name, heading, path, query, none, children } = props;
  const { segments, query: address } = route.value;
  const asked = { ...query, limit: PAGE_SIZE, cursor: address.cursor };
  const loaded = usePolled((signal) => admin.get<Answer>(path, asked, signal), [path, asked]);
  const link = (text: string, cursor: string | null): VNode => (
    <a class="button" href={hrefOf(segments, { ...address, cursor })}>
      {text}
    </a>
  );
  return (
    <Panel name={name} heading={heading} loaded={loaded}>
      {(answer) => (
        <>
          {answer.items.length > 0 ? children(answer, loaded.reload) : <p class="muted">{none}</p>}
          {(address.cursor ?? answer.next) && (
            <div class="row">
              {address.cursor && link('First page', null)}
              {answer.next && link('Next page', answer.next)}
            </div>
          )}
        </>
      )}
    </Panel>
  );
}
