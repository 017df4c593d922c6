import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Attempt } from '../../../platform/jobs/job.js';
import { Outbound } from '../../../platform/outbound/outbound.js';
import { asPageError, isSuccess, PageError, statusError } from '../fetching/page-error.js';
import type { Delivery } from '../tasks/task.decisions.js';
import { signatureHeaders, WebhookSecrets } from './webhook-secrets.js';
import { LONGEST_WAIT_MS } from './webhook.contract.js';

const TIMEOUT_MS = 15_000;
const GONE = 410;

/** Posts a message, signed with the user's secret. It throws if the job should try again, and else gives the outcome. */
export class SendWebhook extends Command<Delivery> {
  constructor(
    readonly message: { user: string; url: string; id: string; body: string },
    readonly attempt: Attempt,
  ) {
    super();
  }
}

@CommandHandler(SendWebhook)
export class SendWebhookHandler implements ICommandHandler<SendWebhook> {
  constructor(
    private readonly secrets: WebhookSecrets,
    private readonly outbound: Outbound,
  ) {}

  execute(command: SendWebhook): Promise<Delivery> {
    return this.post(command).catch((cause: unknown) => {
      const error = asPageError(cause);
      if (!(error instanceof PageError) || (error.retryable && !command.attempt.last)) throw error;
      return { code: error.code, message: error.message };
    });
  }

  private async post({ message: { user, url, id, body }, attempt }: SendWebhook): Promise<Delivery> {
    const signature = signatureHeaders(await this.secrets.of(user, attempt.cause), id, body);
    const { status, headers } = await this.outbound.request({
      url,
      method: 'POST',
      headers: { 'content-type': 'application/json', ...signature },
      body,
      signal: attempt.signal,
      maxBytes: 0,
      timeoutMs: TIMEOUT_MS,
      followRedirects: false,
      wantsBody: () => false,
    });
    if (isSuccess(status)) return { status };
    // A receiver may answer with any status during a deployment, so every status but 410 is retried.
    const { message, retryAfterMs = 0 } = statusError(url, status, headers);
    throw new PageError('http_status', message, status !== GONE, Math.min(retryAfterMs, LONGEST_WAIT_MS));
  }
}
