import { createHmac, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { type WebhookSecretIssued, webhookSecretStream } from '../tasks/task.events.js';

const PREFIX = 'whsec_';

const secretAggregate: Aggregate<string | null, WebhookSecretIssued> = {
  initial: () => null,
  evolve: (_, { data }) => data.secret,
};

/** Each user has one secret, made when it is first needed. */
@Injectable()
export class WebhookSecrets {
  constructor(private readonly aggregates: Aggregates) {}

  async of(user: string, cause: Cause, replace = false): Promise<string> {
    const fresh = PREFIX + randomBytes(32).toString('base64');
    const { result } = await this.aggregates.decide(secretAggregate, webhookSecretStream(user), cause, (current) =>
      current === null || replace
        ? { events: [{ type: 'WebhookSecretIssued', data: { secret: fresh } }], result: fresh }
        : { events: [], result: current },
    );
    return result;
  }
}

/** The headers of Standard Webhooks. */
export function signatureHeaders(secret: string, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(PREFIX.length), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}
