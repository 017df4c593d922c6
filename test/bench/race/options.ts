import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { ROUND_TRIP_MS } from './origin/distance.js';
import { GROUPS } from './scenarios/list.js';

const HELP = `
Rows, in the order in which they run, at scale 1 (* Feedlog alone):
${Object.entries(GROUPS)
  .flatMap(([group, scenarios]) => [
    `  ${group}`,
    ...scenarios.map(({ name, about, feedlogOnly }) => `    ${(name + (feedlogOnly ? '*' : '')).padEnd(11)}${about}`),
  ])
  .join('\n')}

Miniflux runs when MINIFLUX_BIN and PG_BIN are set. MINIFLUX_OPTS and PG_OPTS ("KEY=value KEY=value") override its settings.
Linux only. Data goes under TMPDIR, which should be a real disk. A failed row gives exit code 1; a missed target does not.`;

interface Flags {
  scale: number;
  seed: number;
  seconds?: number;
  rows?: string[];
  skip?: string[];
  only?: 'feedlog' | 'miniflux';
  json?: string;
  keep?: boolean;
  distant?: true;
  eventstore?: string;
  nodeFlags?: string;
  minifluxFrom?: string;
}

const matching = (pattern: RegExp, expected: string) => (text: string) => {
  if (!pattern.test(text)) throw new InvalidArgumentError(`Expected ${expected}.`);
  return text;
};
const positive = (text: string) => Number(matching(/^(?=.*[1-9])\d*\.?\d+$/, 'a number above 0')(text));
const integer = (text: string) => Number(matching(/^-?\d+$/, 'an integer')(text));

const ALL_ROWS = Object.values(GROUPS).flatMap((scenarios) => scenarios.map(({ name }) => name));
const rowNames = (text: string) =>
  text.split(',').flatMap((name) => {
    if (name === 'core' || name === 'wide') return GROUPS[name].map((scenario) => scenario.name);
    if (ALL_ROWS.includes(name)) return name;
    throw new InvalidArgumentError(`Expected some of core, wide, ${ALL_ROWS.join(', ')}.`);
  });

export function readOptions() {
  const flags = new Command('npm run bench --')
    .description('Races Feedlog against Miniflux over HTTP, on loopback.')
    .option('--scale <n>', 'multiplies the feeds, and the users of fan-out by its square root', positive, 1)
    .option('--seed <n>', 'of the generated feeds', integer, 1)
    .option('--seconds <n>', 'for each timed read (default: 5, less below scale 1)', positive)
    .option('--rows <names>', 'run only these rows or groups, after the ingest, such as search,rebuild', rowNames)
    .option('--skip <names>', 'rows or groups to leave out', rowNames)
    .addOption(new Option('--only <product>', 'run one product').choices(['feedlog', 'miniflux']))
    .option('--distant', `serve the feeds over TLS, with ${ROUND_TRIP_MS} ms for each round trip; needs openssl`)
    .option('--json <file>', 'save every figure')
    .option('--keep', 'leave the data and the logs')
    .option('--eventstore <url>', 'run Feedlog on this EventStoreDB, in a fresh namespace')
    .option('--node-flags <flags>', "for Feedlog's process, such as --node-flags=--cpu-prof")
    .addOption(new Option('--miniflux-from <file>', "reuse Miniflux's figures from a --json file").conflicts('only'))
    .addHelpText('after', HELP)
    .parse()
    .opts<Flags>();
  const { scale, rows = ALL_ROWS, skip = [] } = flags;
  return {
    ...flags,
    rows: ALL_ROWS.filter((name) => name === 'ingest' || (rows.includes(name) && !skip.includes(name))),
    seconds: flags.seconds ?? Math.min(5, Math.max(0.5, 5 * scale)),
    nodeFlags: nodeFlags(flags.nodeFlags),
    feeds: Math.max(25, Math.round(1000 * scale)),
    users: Math.max(2, Math.round(20 * Math.sqrt(scale))),
    /** How long any one wait may take. */
    patienceMs: 900e3 * Math.max(1, scale),
  };
}

export type Options = ReturnType<typeof readOptions>;

/** Profiles get a folder of their own, since Feedlog's is thrown away. */
export function nodeFlags(text = '') {
  const flags = text.split(/\s+/).filter(Boolean);
  if (!/-prof\b/.test(text) || text.includes('-dir')) return flags;
  const folder = mkdtempSync(join(tmpdir(), 'race-profiles-'));
  console.log(`Profiles go to ${folder}`);
  return [`--diagnostic-dir=${folder}`, ...flags];
}
