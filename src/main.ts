#!/usr/bin/env node
import { Command } from 'commander';
import { addAdminCommands } from './cli/admin/commands.js';
import { loadEnvFile } from './platform/config/env-file.js';
import { checkNodeVersion, VERSION } from './platform/config/version.js';
import { messageOf } from './platform/primitives/problems.js';

const program = new Command('feedlog')
  .description('A self-hosted feed reader and scrape-and-process API.')
  .version(VERSION)
  .showHelpAfterError();

// Each command imports its code when it runs, so that none pays for loading the server.
program
  .command('serve')
  .description('run the server; settings come from the environment or from .env')
  .option('--afresh', 'first drop all that was derived from the log, and build it again')
  .action(async (options: { afresh?: boolean }) => (await import('./cli/serve/serve.js')).serve(options));

addAdminCommands(program);

program
  .command('import')
  .description('move in from another reader, with sources, read state, stars and labels')
  .argument('<from>', "a Google Reader API's address, an exported file, or - for standard input")
  .option('--user <name>', 'your Feedlog account; not needed if FEEDLOG_TOKEN holds a token or an API key')
  .option('--username <name>', 'your name on the other server')
  .option('--url <url>', "Feedlog's address")
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    "\nPasswords are asked for on a terminal, and otherwise read from standard input, one on each line: Feedlog's first.",
  )
  .action(async (from: string, options: object) => (await import('./cli/admin/import.js')).runImport(from, options));

const log = program.command('log').description('back up, restore or move the event log');
log
  .command('export')
  .description('write the whole log as NDJSON; a server may be running')
  .argument('[file]', 'where to write, compressed if the name ends in .gz, or - for standard output', '-')
  .option('--salvage', 'save what can be read of a damaged embedded log')
  .action(async (file: string, { salvage }: { salvage?: boolean }) =>
    salvage
      ? (await import('./cli/log/log-salvage.js')).salvageLog(file)
      : (await import('./cli/log/log-export.js')).exportLog(file),
  );
log
  .command('import')
  .description('fill an empty log from an export; run it again to resume')
  .argument('[file]', 'what to read, plain or gzipped, or - for standard input', '-')
  .action(async (file: string) => (await import('./cli/log/log-import.js')).importLog(file));

try {
  checkNodeVersion();
  loadEnvFile();
  await program.parseAsync();
} catch (error) {
  console.error(`feedlog: ${messageOf(error)}`);
  process.exit(1);
}
