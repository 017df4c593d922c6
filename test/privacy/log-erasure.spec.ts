import { join } from 'node:path';
import fc from 'fast-check';
import { embeddedLogText } from '../support/databases/log-files.js';
import { emptyLog, everything, open, record } from '../support/databases/logs.js';

const STREAMS = 40;

// Removing rows makes SQLite move their neighbours between pages, and a move may leave a copy behind.
it('leaves no byte of an erased stream in the files of the embedded log, however the streams are interleaved', async () => {
  const settings = emptyLog('');
  const log = await open(settings);
  const length = fc.oneof({ weight: 30, arbitrary: fc.nat(150) }, { weight: 1, arbitrary: fc.nat(4000) });
  const writes = fc.sample(fc.tuple(fc.nat(STREAMS - 1), length), { seed: 1, numRuns: 6000, unbiased: true });
  const counts = Array<number>(STREAMS).fill(0);
  const append = (stream: number, repeats: number) =>
    log.append(`s${stream}`, counts[stream]!++ - 1, [record(`secret-${stream}-`.repeat(repeats + 1))]);
  await Promise.all(writes.map(([stream, repeats]) => append(stream, repeats)));

  const folder = join(settings.DATA_DIR!, 'log');
  const found = (stream: number) => embeddedLogText(folder).includes(`secret-${stream}-`);
  const last = STREAMS - 1;
  for (let stream = 0; stream < last; stream++) {
    await append(stream + 1, 10);
    await log.erase(`s${stream}`);
    expect([stream, found(stream)]).toEqual([stream, false]);
  }
  expect(found(last)).toBe(true);
  expect((await everything(log)).map(({ stream }) => stream)).toEqual(Array(counts[last]).fill(`s${last}`));
});
