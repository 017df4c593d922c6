import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { Client } from '../client.js';
import { until } from '../until.js';

/** Opens `GET /changes/stream`, and counts its `changed` events. */
export async function listen(client: Client, extra: Record<string, string> = {}) {
  const headers = { authorization: `Bearer ${client.token}`, ...extra };
  const request = get(new URL('/changes/stream', client.base()), { headers, agent: false });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  // A server that is killed resets the connection, and `response.destroyed` shows that.
  request.on('error', () => response.destroy());
  let received = '';
  response.on('data', (chunk) => (received += chunk));
  const notices = () => received.split('event: changed\n').length - 1;
  return {
    response,
    notices,
    /** Resolves when the server has ended the stream in order. */
    ended: new Promise((resolve) => response.once('end', resolve)),
    /** Does something, and waits for the next notice. */
    async hears(act: () => Promise<unknown>) {
      const before = notices();
      await act();
      await until(() => notices() > before);
    },
    close: () => void response.destroy(),
  };
}
