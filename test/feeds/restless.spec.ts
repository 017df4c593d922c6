import { Clock } from '../support/faults/clock.js';
import { Feedlog } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { rss } from '../support/stored-feed.js';

const clock = new Clock();
const feedlog = Feedlog.forTests({ ...clock.settings, REFRESH_COOLDOWN_SECONDS: '60' });
const publisher = Publisher.forTests();

const item = (guid: string, text: string) =>
  `<item><guid>${guid}</guid><title>${guid}</title><description>${text}</description></item>`;
const figs = (related: string, advice = 'Plant figs against a wall.') => item('Figs', `${advice} Related: ${related}`);

/** A source whose entry has used up its free revisions. `poll` gives the entry's content after a poll of these items. */
async function restlessSource() {
  const user = await feedlog.user();
  const page = publisher.feed([]);
  page.body = rss(figs('none'));
  const { id } = await user.ok('POST', '/source', { url: page.url });
  const [entry] = await user.list('/userfeeds');
  const poll = async (items: string) => {
    page.body = rss(items);
    clock.advance(61_000);
    await user.ok('POST', `/source/${id}/refresh`);
    return (await user.ok('GET', `/userfeed/${entry.id}`)).content;
  };
  for (const related of ['a', 'b', 'c', 'd', 'e']) expect(await poll(figs(related))).toContain(`Related: ${related}`);
  expect(await poll(figs('f'))).toContain('Related: e');
  return poll;
}

it('shows a correction to a restless entry at once', async () => {
  const poll = await restlessSource();
  expect(await poll(figs('g', 'Plant figs in a pot.'))).toContain('in a pot. Related: g');
});

it('shows a held version once the publisher keeps it, also across a restart [slow]', async () => {
  const poll = await restlessSource();
  await feedlog.restart();
  for (const shown of ['e', 'e', 'f']) expect(await poll(figs('f'))).toContain(`Related: ${shown}`);
});

it('shows a held version when its item leaves the feed', async () => {
  const poll = await restlessSource();
  expect(await poll(item('Beans', 'Sow in May.'))).toContain('Related: f');
});
