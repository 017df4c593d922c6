import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Settings } from '../../platform/config/settings.js';
import { PROBLEM_TYPE, problemOf } from '../../platform/http/problem.filter.js';
import { messageOf } from '../../platform/primitives/problems.js';

/** Answers in the application's place while a database is not yet up, so that callers and probes learn which. */
export class WaitingServer {
  private server?: Server;
  private detail = '';
  /** The port that the application will listen on, including one that the operating system chose. */
  port: number;

  constructor(private readonly settings: Settings) {
    this.port = settings.PORT;
  }

  async answer(detail: string): Promise<void> {
    this.detail = detail;
    if (this.server) return;
    this.server = createServer(({ url }, response) => {
      if (url === '/health/live') return response.setHeader('content-type', 'application/json').end('{"status":"ok"}');
      response.writeHead(503, { 'content-type': PROBLEM_TYPE, 'retry-after': '2', connection: 'close' });
      return response.end(JSON.stringify(problemOf(503, this.detail, randomUUID())));
    });
    await once(this.server.listen(this.port, this.settings.HOST), 'listening').catch(cannotListen(this.settings));
    this.port = (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server?.close().closeAllConnections();
    this.server = undefined;
  }
}

export function cannotListen({ HOST, PORT }: Settings): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`Cannot listen at HOST ${HOST} and PORT ${PORT}: ${messageOf(cause)}`, { cause });
  };
}
