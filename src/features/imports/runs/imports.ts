import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { isRecent } from '../../../platform/primitives/recent.js';
import type { Figures, Import } from './import.contract.js';
import type { ImportEvent } from './import.events.js';

const REMEMBERED = 20;
export const HEARTBEAT_MS = 15_000;
const SILENCE_MS = 4 * HEARTBEAT_MS;

export const NO_FIGURES: Figures = { sources: 0, entries: 0, kept: 0, progress: null };
export const INTERRUPTED =
  'Feedlog stopped during the import, and kept neither the password nor the file. Start it again: what is done stays.';

/** A user's latest imports, by id. */
export type Imports = Map<string, Import>;

export const importsAggregate: Aggregate<Imports, ImportEvent> = {
  initial: () => new Map(),
  evolve,
  snapshotVersion: 1,
  sizeOf: (imports) => [...imports.values()].reduce((sum, { skipped }) => sum + 500 * (1 + skipped.length), 0),
};

function evolve(imports: Imports, { type, data, at }: Stamped<ImportEvent>): Imports {
  const { id } = data;
  const before = imports.get(id);
  if (type === 'ImportRequested') {
    const times = { createdAt: at, updatedAt: at };
    imports.set(id, { id, status: 'pending', from: data.from, ...NO_FIGURES, skipped: [], error: null, ...times });
    for (const old of [...imports.keys()].slice(0, -REMEMBERED)) imports.delete(old);
  } else if (before) {
    const after = { ...withFigures(before, data), updatedAt: at };
    if (type === 'ImportProgressed') imports.set(id, after);
    else
      imports.set(id, {
        ...after,
        status: data.error ? 'failed' : 'completed',
        skipped: data.skipped,
        error: data.error,
      });
  }
  return imports;
}

export function withFigures(before: Import, { sources, entries, kept, progress }: Figures): Import {
  return { ...before, status: progress ? 'in_progress' : before.status, sources, entries, kept, progress };
}

export function hasEnded({ status }: Import): boolean {
  return status === 'completed' || status === 'failed';
}

/** For an import that this process does not run. A killed process records no end, so silence counts as failure. */
export function asSeenElsewhere(logged: Import, hasOtherProcesses: boolean): Import {
  const mayRun = hasOtherProcesses && isRecent(Date.parse(logged.updatedAt), SILENCE_MS);
  return hasEnded(logged) || mayRun ? logged : { ...logged, status: 'failed', progress: null, error: INTERRUPTED };
}
