import { Feedlog } from './support/feedlog.js';
import { until } from './support/until.js';

const feedlog = Feedlog.forTests();

it('rebuilds every projection into a new generation', async () => {
  const user = await feedlog.user();
  await user.ok('POST', '/category', { name: 'News' });
  const before = await feedlog.operator.list('/admin/projections');
  expect(before).toContainEqual(expect.objectContaining({ name: 'accounts', state: 'live', lag: 0, generation: 1 }));
  for (const { name } of before)
    expect((await feedlog.operator.send('POST', `/admin/projections/${name}/rebuild`)).status).toBe(202);
  await until(async () =>
    (await feedlog.operator.list('/admin/projections')).every(
      ({ state, lag, generation }) => state === 'live' && lag === 0 && generation === 2,
    ),
  );
  expect(await user.list('/categories')).toMatchObject([{ name: 'News' }]);
});
