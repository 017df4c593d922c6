import { randomUUID } from 'node:crypto';
import { everything, openLog, record } from './logs.js';

export type Write = [stream: string, type: string, data: object];

/** Appends to the log of a stopped server, with `now` as the events' time. */
export async function appendEvents(environment: NodeJS.ProcessEnv, now: number, writes: Write[]) {
  const log = await openLog(environment);
  const at = new Date(now).toISOString();
  for (const [stream, type, data] of writes) {
    const metadata = JSON.stringify({ v: 1, at, actor: null, $correlationId: randomUUID(), $causationId: '' });
    const last = (await everything(log)).findLast((each) => each.stream === stream)?.revision ?? -1;
    await log.append(stream, last, [{ ...record(data, type), metadata }]);
  }
  await log.close();
}
