import type { VNode } from 'preact';
import type { TaskView } from '../../../features/scraping/tasks/task.contract.js';
import type { Page as ListPage } from '../../shared/api/client.js';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { hrefOf, navigate, route } from '../../shared/router.js';
import { Select, TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { Time } from '../../shared/ui/time.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import { AddressField, typedAddress } from '../parts/address-field.js';
import { Item, Page, Section } from '../parts/page.js';
import { STAGE_TITLES, StageFields, TASK_STAGE_TITLES } from '../parts/stage-fields.js';
import { StatusBadge } from '../../shared/ui/status-badge.js';

async function scrape(values: FormValues): Promise<void> {
  const { taskId } = await api.post<{ taskId: string }>('scrape', {
    url: typedAddress(values),
    stages: values.list('stages'),
    render: values.text('render'),
    targetLanguage: values.text('targetLanguage').trim() || undefined,
  });
  navigate(hrefOf(['scrape', taskId]));
}

function Tasks(): VNode {
  const { cursor } = route.value.query;
  const loaded = useLoaded((signal) => api.get<ListPage<TaskView>>('scrape', { limit: 25, cursor }, signal), [cursor]);
  return (
    <WhenLoaded loaded={loaded}>
      {({ items, next }) =>
        items.length > 0 && (
          <Section title="Your tasks">
            <ul class="items">
              {items.map(({ taskId, url, status, createdAt }) => (
                <Item
                  key={taskId}
                  title={<a href={hrefOf(['scrape', taskId])}>{url || 'A draft'}</a>}
                  detail={<Time at={createdAt} />}
                >
                  <StatusBadge status={status} />
                </Item>
              ))}
            </ul>
            {next && <a href={hrefOf(['scrape'], { cursor: next })}>Earlier tasks</a>}
          </Section>
        )
      }
    </WhenLoaded>
  );
}

export function ScrapePage(): VNode {
  return (
    <Page
      title="Scrape a page"
      intro="Feedlog fetches the page, finds its main content, and puts that through the stages."
    >
      <div class="card">
        <Form submit="Scrape" onSubmit={scrape}>
          <AddressField label="Address" defaultValue={route.value.query.url} />
          <StageFields legend="Stages" titles={TASK_STAGE_TITLES} chosen={Object.keys(STAGE_TITLES)} />
          <div class="columns">
            <Select
              label="Use a browser"
              name="render"
              options={Object.entries({ auto: 'If the page needs one', always: 'Always', never: 'Never' })}
            />
            <TextField
              label="Translate into"
              name="targetLanguage"
              placeholder="The server's language"
              hint="A code, such as es."
            />
          </div>
        </Form>
      </div>
      <Tasks />
    </Page>
  );
}
