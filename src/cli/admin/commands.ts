import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Admin, AdminOptions } from './admin.js';

const HELP = `
The server must be running. It and the operator's token are found from the same settings as it has: the environment,
.env and DATA_DIR. From elsewhere, give --url and set OPERATOR_TOKEN.

Exit codes: 0 if all is well, 1 if the command failed, 2 if it found something stuck or different.`;

const PASSWORD_HELP = '\nThe password is asked for on a terminal, and otherwise read from standard input.';

const code = {
  projections: () => import('./projections.js'),
  events: () => import('./events.js'),
  jobs: () => import('./jobs.js'),
  prune: () => import('./prune.js'),
  users: () => import('./users.js'),
};

/** Declares the commands that talk to a running server. Their code is loaded only when one runs. */
export function addAdminCommands(program: Command): void {
  const projections = program.command('projections').description('show, rebuild, verify or unblock the read models');
  add(projections, 'status', 'show the state and lag of each projection and saga', code.projections, 'status', true);
  add(
    projections,
    'rebuild [names...]',
    'rebuild some or all from the log, while serving',
    code.projections,
    'rebuild',
  ).option('--no-wait', 'return once it has begun');
  add(projections, 'cancel [names...]', 'cancel some or all rebuilds', code.projections, 'cancel');
  add(projections, 'verify [names...]', 'compare some or all with a replay of the log', code.projections, 'verify');
  add(
    projections,
    'retry <name>',
    'try the event that a projection or saga is stuck on again',
    code.projections,
    'retry',
  );
  add(
    projections,
    'skip <name> <event>',
    'go on without the event that it is stuck on',
    code.projections,
    'skip',
  ).requiredOption('--reason <text>', 'why, for the record in the log');

  const events = program.command('events').description('read the log');
  filtered(add(events, 'show [stream]', 'print events, oldest first', code.events, 'show'))
    .option('--since <time>', 'only those at or after an ISO 8601 time')
    .option('--until <time>', 'only those at or before one')
    .option('--newest', 'newest first')
    .option('-n, --limit <count>', 'stop after so many', count);
  filtered(
    add(events, 'tail [stream]', 'print the latest events, and each new one until interrupted', code.events, 'tail'),
  ).option('-n, --limit <count>', 'how many to begin with', count, 10);

  const jobs = program.command('jobs').description('list or retry slow work');
  add(jobs, 'list', 'list the jobs in the queue', code.jobs, 'list', true)
    .addOption(new Option('--state <state>', 'only these').choices(['waiting', 'running', 'parked']))
    .option('--kind <kind>', 'only these');
  add(jobs, 'retry [ids...]', 'run jobs now, with all their attempts', code.jobs, 'retry').option(
    '--parked',
    'all that are parked',
  );

  add(program, 'prune', 'erase unused feeds, and remove old entries', code.prune, 'prune')
    .option('--older-than-days <days>', 'also remove the entries that were discovered longer ago')
    .option('--dry-run', 'only count');

  const users = program
    .command('users')
    .description('list, create, disable or delete accounts, invite someone, set a quota, or reset a password');
  add(users, 'list', 'list the accounts', code.users, 'list', true);
  add(
    users,
    'quota <name> <MiB>',
    "set an account's storage quota, or `default` for the server's",
    code.users,
    'quota',
  );
  add(users, 'disable <name>', 'stop all use of an account, and keep its data', code.users, 'disable');
  add(users, 'enable <name>', 'let a disabled account be used again', code.users, 'enable');
  add(users, 'delete <name>', 'erase an account and all that it holds', code.users, 'erase').option('--yes', 'confirm');
  add(users, 'invite', 'make a code that is good for one sign-up', code.users, 'invite');
  add(users, 'create <name>', 'create an account', code.users, 'create').addHelpText('after', PASSWORD_HELP);
  add(
    users,
    'reset-password <name>',
    'set a new password, and end all logins and API keys',
    code.users,
    'resetPassword',
  ).addHelpText('after', PASSWORD_HELP);
}

/** An action gets the server, then the command's arguments, then its options. */
type Action = (admin: Admin, ...given: never[]) => Promise<void>;

function add<Name extends string>(
  group: Command,
  usage: string,
  description: string,
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
  isDefault = false,
): Command {
  const command = group.command(usage, { isDefault }).description(description);
  return command
    .option('--json', 'print JSON')
    .option('--url <url>', "the server's address")
    .addHelpText('after', HELP)
    .action(async (...given: unknown[]) => {
      const [{ Admin }, actions] = await Promise.all([import('./admin.js'), load()]);
      await actions[name](new Admin(command.opts<AdminOptions>()), ...(given as never[]));
    });
}

function filtered(command: Command): Command {
  return command
    .option('--type <types>', 'only these types, with commas between them')
    .option('--actor <actor>', 'only those of a user, by name or id, or of `operator`')
    .option('--correlation-id <id>', 'only what one request or poll led to');
}

function count(value: string): number {
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a whole number.');
}
