import { Faults } from '../support/faults/faults.js';
import { Feedlog } from '../support/feedlog.js';
import { afterTest } from '../support/databases/logs.js';
import { until } from '../support/until.js';

const faults = new Faults();

/** A stopped server whose next rebuild of the categories stops at the second of three, until `poison` is switched off. */
async function serverBefore(upgrade: 'newer' | 'reshaped') {
  for (const fault of ['poison', 'newer', 'reshaped'] as const) faults.set(fault, false);
  const feedlog = new Feedlog(faults.settings);
  afterTest(() => feedlog.destroy());
  const user = await (await feedlog.start()).user();
  for (const name of ['First', 'Poison', 'Third']) await user.ok('POST', '/category', { name });
  const status = async () =>
    (await feedlog.operator.list('/admin/projections')).find(({ name }) => name === 'categories');
  await until(async () => (await status()).lag === 0);
  await feedlog.stop();
  for (const fault of ['poison', upgrade] as const) faults.set(fault, true);
  const names = async () => (await user.list('/categories')).map(({ name }) => name);
  return { feedlog, user, status, names };
}

it('serves reads and writes from the old generation while a raised version is rebuilt [slow]', async () => {
  const { feedlog, user, status, names } = await serverBefore('newer');
  await feedlog.start();
  await until(async () => (await status()).rebuild?.stuck);
  await user.ok('POST', '/category', { name: 'Written meanwhile' });
  expect(await names()).toEqual(['First', 'Poison', 'Third', 'Written meanwhile']);
  expect((await feedlog.operator.send('DELETE', '/admin/projections/categories/rebuild')).status).toBe(409);

  faults.set('poison', false);
  await until(async () => (await status()).generation === 2);
  expect(await names()).toEqual(['First', 'Poison', 'Third', 'Written meanwhile']);
});

it('serves nothing from a generation whose documents it cannot read [slow]', async () => {
  const { feedlog, user, status, names } = await serverBefore('reshaped');
  await feedlog.start();
  expect((await user.get('/categories')).status).toBe(503);

  faults.set('poison', false);
  await until(async () => (await status()).lag === 0);
  expect(await names()).toEqual(['First', 'Poison', 'Third']);
});
