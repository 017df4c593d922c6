import type { User } from '../../features/accounts/account/account.contract.js';
import type { Admin } from './admin.js';

export async function userIdOf(admin: Admin, nameOrId: string): Promise<string> {
  const users = await admin.list<User>('/admin/users');
  const found = users.find(({ id }) => id === nameOrId) ?? users.find(({ username }) => username === nameOrId);
  if (!found) throw new Error(`No account has the name or id ${nameOrId}. \`feedlog users list\` shows them.`);
  return found.id;
}
