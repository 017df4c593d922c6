import { Client } from '../../support/client.js';

/** A 503, or no answer: the write may or may not have happened. */
export class Unanswered extends Error {}

/** A client of a server that may be down. It throws `Unanswered`, and counts the writes that were acknowledged. */
export class LoadClient extends Client {
  acknowledged = 0;

  constructor({ base, token }: Client) {
    super(base, token);
  }

  override async send(...request: Parameters<Client['send']>) {
    const [method, path] = request;
    const answer = await super.send(...request).catch(() => undefined);
    if (!answer || answer.status === 503) throw new Unanswered(`${method} ${path}: ${answer?.text ?? 'no answer'}`);
    if (method !== 'GET' && answer.status < 300) this.acknowledged++;
    return answer;
  }
}
