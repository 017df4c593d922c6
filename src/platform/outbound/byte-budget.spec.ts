import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { readBody } from './body.js';
import { ByteBudget } from './byte-budget.js';

it('pauses large downloads but one when it is spent, and never a small one', async () => {
  const budget = new ByteBudget(100, 10);
  const download = async (bytes) => {
    const [stream, reservation] = [new PassThrough(), budget.open()];
    const body = readBody(stream, 'host', 1000, reservation).finally(reservation.release);
    const arrived = once(stream, 'data');
    stream.write(Buffer.alloc(bytes));
    await arrived;
    return { stream, body };
  };
  const all = [await download(90), await download(90), await download(90), await download(90), await download(10)];
  const paused = () => all.map(({ stream }) => stream.isPaused());
  expect(paused()).toEqual([false, false, true, true, false]);
  all[1].stream.destroy(new Error('timed out'));
  await expect(all[1].body).rejects.toThrow();
  expect(paused()).toEqual([false, false, false, true, false]);
  const rest = all.toSpliced(1, 1);
  for (const { stream } of rest) stream.end('x');
  expect((await Promise.all(rest.map(({ body }) => body))).map(({ length }) => length)).toEqual([91, 91, 91, 11]);
});
