import type { User } from '../../features/accounts/account/account.contract.js';
import type { ManagedUser } from '../../features/accounts/account/storage.contract.js';
import type { Invitation } from '../../features/accounts/sign-up/invitation.contract.js';
import type { Admin } from './admin.js';
import { table } from './output.js';
import { userIdOf } from './user-id.js';
import { readPasswords } from './passwords.js';

const MIB = 2 ** 20;

const inMib = (bytes: number): string => `${(bytes / MIB).toFixed(1)} MiB`;

export async function list(admin: Admin): Promise<void> {
  const users = await admin.list<ManagedUser>('/admin/users');
  const rows = users.map(({ id, createdAt, storedBytes, quotaBytes, lastSeenAt, disabled, username }) => [
    id,
    createdAt,
    inMib(storedBytes),
    inMib(quotaBytes),
    lastSeenAt ?? '-',
    disabled ? 'disabled' : 'enabled',
    username,
  ]);
  await admin.report(users, table(['ID', 'CREATED', 'STORED', 'QUOTA', 'LAST SEEN', 'STATE', 'NAME'], rows));
}

export async function quota(admin: Admin, name: string, size: string): Promise<void> {
  if (!/^(default|\d+(\.\d+)?)$/.test(size)) throw new Error('The quota must be a number of MiB, or `default`.');
  const quotaBytes = size === 'default' ? null : Math.round(Number(size) * MIB);
  const user = await admin.call<ManagedUser>('PUT', await pathOf(admin, name), { body: { quotaBytes } });
  await admin.report(user, [
    `${user.username} stores ${inMib(user.storedBytes)}, and may store ${inMib(user.quotaBytes)}.`,
  ]);
}

export async function disable(admin: Admin, name: string): Promise<void> {
  const user = await admin.call<ManagedUser>('PUT', await pathOf(admin, name), { body: { disabled: true } });
  await admin.report(user, [`${user.username} is disabled. Nothing is erased.`]);
}

export async function enable(admin: Admin, name: string): Promise<void> {
  const user = await admin.call<ManagedUser>('PUT', await pathOf(admin, name), { body: { disabled: false } });
  await admin.report(user, [`${user.username} is enabled.`]);
}

export async function erase(admin: Admin, name: string, { yes }: { yes?: boolean }): Promise<void> {
  const path = await pathOf(admin, name);
  if (!yes) throw new Error(`This erases ${name} and all that the account holds, for good. Add --yes to go on.`);
  await admin.call('DELETE', path);
  await admin.report({ erased: name }, [`${name} is erased.`]);
}

async function pathOf(admin: Admin, nameOrId: string): Promise<string> {
  return `/admin/users/${await userIdOf(admin, nameOrId)}`;
}

export async function create(admin: Admin, username: string): Promise<void> {
  const user = await admin.call<User>('POST', '/user', { body: { username, password: await readPassword() } });
  await admin.report(user, [`Created ${user.username}, with the id ${user.id}.`]);
}

export async function invite(admin: Admin): Promise<void> {
  const invitation = await admin.call<Invitation>('POST', '/admin/invitations');
  await admin.report(invitation, [
    `The code ${invitation.code} is good for one sign-up, until ${invitation.expiresAt}.`,
    `Send the person you invite this address to open: ${invitation.url}`,
    'Or they can run this command, with a name and a password of their own:',
    '',
    `  curl '${invitation.url}' --data-urlencode 'username=NAME' --data-urlencode 'password=PASSWORD'`,
  ]);
}

export async function resetPassword(admin: Admin, username: string): Promise<void> {
  await admin.call('POST', '/resetpassword', { body: { username, password: await readPassword() } });
  await admin.report({ username }, [`${username} has a new password, and is logged out everywhere.`]);
}

async function readPassword(): Promise<string> {
  const [password = '', again = password] = await readPasswords([
    'Password',
    ...(process.stdin.isTTY ? ['Again'] : []),
  ]);
  if (again !== password) throw new Error('The two passwords differ.');
  return password;
}
