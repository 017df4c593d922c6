import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Conflict } from '../../platform/primitives/problems.js';
import type { Difference, Replay } from '../../platform/projections/verification/replay.js';
import { Threads } from '../../platform/workers/threads.js';
import { changesOf, type LogAccess } from './index-changes.js';
import type * as comparison from './index-comparison.js';
import type * as writer from './index-writer.js';

type Tasks = typeof writer & typeof comparison;

interface Check {
  file: string;
  /** A folder that this may fill, and then removes. */
  scratch: string;
  log: LogAccess;
  replay: Replay;
}

/** Compares a copy of the live index with a replay up to the same position, in a thread that no search waits for. */
export async function verifyIndex({ file, scratch, log, replay }: Check): Promise<Difference[]> {
  const thread = new Threads({ maxThreads: 1, idleTimeout: Infinity });
  const caller =
    (module: string) =>
    <Name extends keyof Tasks>(name: Name, input: Parameters<Tasks[Name]>[0]) =>
      thread.run(input, { name, filename: new URL(module, import.meta.url).href }) as Promise<ReturnType<Tasks[Name]>>;
  const [write, check] = [caller('./index-writer.js'), caller('./index-comparison.js')];
  const [live, replayed] = [join(scratch, 'live.sqlite'), join(scratch, 'replayed.sqlite')];
  try {
    await mkdir(scratch, { mode: 0o700 });
    await replay.settled();
    await check('snapshot', { file, copy: live });
    const mark = (await write('checkpointOf', live)) ?? { log: '', position: 0 };
    await write('reset', replayed);
    await replay.advance(mark.position, async (events) => {
      const changes = await changesOf(events, log, {
        revisionsOf: (ids) => write('revisionsOf', { file: replayed, ids }),
        unknownFeeds: (feeds) => write('unknownFeeds', { file: replayed, feeds }),
      });
      await write('apply', { file: replayed, mark, ...changes });
    });
    await write('close', undefined);
    const differences = await check('compare', { live, replayed });
    if (differences.length > 0 && (await replay.erasedAfter(mark.position)))
      throw new Conflict('A feed was erased during this check. Run it again.');
    return differences;
  } finally {
    await thread.destroy();
    await rm(scratch, { recursive: true, force: true });
  }
}
