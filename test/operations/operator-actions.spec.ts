import { Faults } from '../support/faults/faults.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { until } from '../support/until.js';

const faults = new Faults('job');
const feedlog = Feedlog.forTests(faults.settings);

it("records each of the operator's actions in the log, and none that was refused", async () => {
  const { operator } = feedlog;
  const user = await feedlog.user();
  await user.ok('POST', '/category', { name: 'Poison' });
  await operator.ok('POST', '/admin/invitations');
  await operator.ok('POST', '/resetpassword', { username: user.username, password: PASSWORD });
  await until(async () => (await operator.list('/admin/jobs?state=parked')).length > 0);
  await operator.ok('POST', '/admin/jobs/fragile:1/retry');
  expect((await operator.send('POST', '/admin/jobs/none/retry')).status).toBe(404);
  expect((await operator.send('DELETE', '/admin/projections/categories/rebuild')).status).toBe(409);

  // The rebuild sticks on the poison, and so is still there to be cancelled.
  const isLive = async () => (await operator.list('/admin/projections')).every(({ lag }) => lag === 0);
  await until(isLive);
  faults.set('poison', true);
  await operator.ok('POST', '/admin/projections/categories/rebuild');
  await operator.ok('POST', '/admin/projections/categories/retry');
  await operator.ok('DELETE', '/admin/projections/categories/rebuild');
  faults.set('poison', false);
  await feedlog.stop();
  await feedlog.start('--afresh');

  const events = await operator.list('/admin/events?actor=operator');
  expect(
    events.map(({ type, data }) => (type === 'OperatorActed' ? [data.action, ...data.targets].join(' ') : type)),
  ).toEqual([
    'UserRegistered',
    'UsernameClaimed',
    'InvitationIssued',
    'PasswordReset',
    'retry-job fragile:1',
    'rebuild categories',
    'retry categories',
    'cancel-rebuild categories',
    'afresh',
  ]);
});
