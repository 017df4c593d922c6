import { request } from 'node:http';
import { join } from 'node:path';
import { readExport } from '../../src/cli/log/log-file.js';
import { usernameStream } from '../../src/features/accounts/account/account.events.js';
import { readSettings } from '../../src/platform/config/settings.js';
import { FOLDER } from '../old-events/recordings.js';
import { Clock } from '../support/faults/clock.js';
import { describeWithEventStore, newLogSettings } from '../support/databases/event-store.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { afterTest, openLog, record } from '../support/databases/logs.js';
import { Mongod } from '../support/databases/mongod.js';

const DAY = 24 * 3600 * 1000;
const DEFAULT = { REGISTRATION: '' };

function server(settings = {}) {
  const feedlog = new Feedlog({ ...DEFAULT, ...settings });
  afterTest(() => feedlog.destroy());
  return feedlog;
}

const signUp = ({ anonymous }: Feedlog, username: string, invitation?: string, headers = {}) =>
  anonymous.send('POST', '/user', { username, password: PASSWORD, invitation }, headers);
const invite = ({ operator }: Feedlog) => operator.ok('POST', '/admin/invitations');
const refusal = (cause: RegExp) => ({ status: 403, body: { detail: expect.stringMatching(cause) } });

/** Six sign-ups at once, spread over the nodes, of which exactly one must make an account. */
async function race(nodes: Feedlog[], prefix: string, invitation?: string) {
  const names = Array.from({ length: 6 }, (_, n) => prefix + n);
  const answers = await Promise.all(names.map((name, n) => signUp(nodes[n % nodes.length]!, name, invitation)));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 403, 403, 403, 403, 403]);
  const users = await nodes[0]!.operator.list('/admin/users');
  expect(users.filter(({ username }) => username.startsWith(prefix))).toHaveLength(1);
}

it.each(['local', 'direct'])('names the upgrade step for REGISTRATION=%s', (REGISTRATION) => {
  expect(() => readSettings({ REGISTRATION })).toThrow(/^REGISTRATION: .*Remove this setting.*users invite/);
});

describe('the first account', () => {
  it("goes to one of many who race for it, and not to a crashed sign-up or another site's page", async () => {
    const feedlog = server();
    const log = await openLog(feedlog.environment);
    const user = `u${'0'.repeat(24)}`;
    await log.append('first-account', -1, [record({ user, claim: usernameStream('crashed') }, 'InvitationReserved')]);
    await log.append(`account-${user}`, -1, [
      record({ user, username: 'crashed', passwordHash: '' }, 'UserRegistered'),
    ]);
    await log.close();
    await feedlog.start();

    for (const origin of ['https://elsewhere.test', 'null', 'http://127.0.0.1:1'])
      expect(await signUp(feedlog, 'page', undefined, { origin })).toMatchObject(refusal(/^Origin/));
    // A site that points its own name at this server sends a matching Host.
    const headers = { host: 'elsewhere.test', origin: 'http://elsewhere.test', 'content-type': 'application/json' };
    const rebound = await new Promise((resolve) =>
      request(`${feedlog.url}/user`, { method: 'POST', headers }, (answer) => resolve(answer.resume().statusCode)).end(
        JSON.stringify({ username: 'page', password: PASSWORD }),
      ),
    );
    expect(rebound).toBe(403);

    await race([feedlog], 'owner');
    expect(await signUp(feedlog, 'late')).toMatchObject(refusal(/feedlog users invite.*REGISTRATION=open/));
  });

  it('is not free again once every account is erased [slow]', async () => {
    const feedlog = await server().start();
    await (await feedlog.user()).ok('DELETE', '/user', { password: PASSWORD });
    expect(await signUp(feedlog, 'stranger')).toMatchObject(refusal(/Only the first/));
  });

  it('is not free on a log that an earlier version wrote [slow]', async () => {
    const feedlog = server({ FETCH_NETWORKS: '127.255.255.254/32' });
    const log = await openLog(feedlog.environment);
    await readExport(join(FOLDER, '1.ndjson'), ({ stream, revision, ...rest }) =>
      log.append(stream, revision - 1, [rest]),
    );
    await log.close();
    expect(await signUp(await feedlog.start(), 'stranger')).toMatchObject(refusal(/Only the first/));
  });
});

describe('with REGISTRATION=closed', () => {
  const clock = new Clock();
  const feedlog = Feedlog.forTests({ REGISTRATION: 'closed', ...clock.settings });

  it('refuses a sign-up with no invitation, or with a made-up one', async () => {
    expect(await signUp(feedlog, 'stranger')).toMatchObject(refusal(/closed.*invitation/));
    expect(await signUp(feedlog, 'stranger', 'made-up')).toMatchObject(refusal(/^invitation: is not/));
  });

  it('lets an invitation make one account, and stores only its hash', async () => {
    const { code } = await invite(feedlog);
    await race([feedlog], 'guest', code);
    expect(await signUp(feedlog, 'late', code)).toMatchObject(refusal(/^invitation: has been used/));
    expect(feedlog.output + (await feedlog.logText())).not.toContain(code);
  });

  it('keeps an invitation whose username is taken, before or during the sign-up', async () => {
    const codes = [(await invite(feedlog)).code, (await invite(feedlog)).code];
    const statuses = (await Promise.all(codes.map((code) => signUp(feedlog, 'twin', code)))).map((each) => each.status);
    expect(statuses.toSorted()).toEqual([201, 409]);
    const loser = codes[statuses.indexOf(409)];
    expect((await signUp(feedlog, 'twin', loser)).status).toBe(409);
    expect((await signUp(feedlog, 'other twin', loser)).status).toBe(201);
  });

  it('refuses an expired invitation, but takes it again when a wrong clock is corrected', async () => {
    const { code } = await invite(feedlog);
    clock.advance(10 * DAY);
    const expired = await signUp(feedlog, 'patient', code).finally(() => clock.advance(-10 * DAY));
    expect(expired).toMatchObject(refusal(/^invitation: expired/));
    expect((await signUp(feedlog, 'patient', code)).status).toBe(201);
  });

  it('prints a command that signs the invited person up', async () => {
    const { stdout } = await feedlog.command('users', 'invite', '--url', feedlog.url);
    const [, url] = /curl '(\S+)'/.exec(stdout)!;
    expect((await feedlog.anonymous.send('POST', url!, { username: 'friend', password: PASSWORD })).status).toBe(201);
  });
});

describeWithEventStore('two nodes', () => {
  it('share one first account, and one use of an invitation', async () => {
    const mongod = await new Mongod().start();
    afterTest(() => mongod.destroy());
    const shared = { ...newLogSettings(), MONGODB_URI: mongod.uri(), OPERATOR_TOKEN: 'operator' };
    const nodes = [await server(shared).start(), await server(shared).start()];
    await race(nodes, 'owner');
    await race(nodes, 'guest', (await invite(nodes[0]!)).code);
  }, 180_000);
});
