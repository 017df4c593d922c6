import type { User } from '../../features/accounts/account/account.contract.js';
import type { Admin } from './admin.js';

export async function userIdOf(admin: Admin, nameOrId: string): Promise<string> {
  const [found] = await admin.list<User>('/admin/users', { user: nameOrId });
  if (!found) throw new Error(`No account has the name or id ${nameOrId}. \`feedlog users list\` shows them.`);
  return found.id;
}
