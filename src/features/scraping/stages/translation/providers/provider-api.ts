import { z } from 'zod';
import { tryParseJson } from '../../../../../platform/primitives/json.js';
import { FetchError } from '../../../../../platform/outbound/requests/fetch-error.js';
import { parseNetworks } from '../../../../../platform/outbound/sockets/networks.js';
import { Outbound, type OutboundResponse } from '../../../../../platform/outbound/outbound.js';
import { isRetryableStatus, retryAfterMs } from '../../../../../platform/outbound/retry-after.js';
import { TranslationError } from '../translation-error.js';

export interface ProviderApiOptions {
  /** The service's base URL, or its whole endpoint. */
  url: string;
  apiKey?: string;
  userAgent: string;
  /** For one request. */
  timeoutMs: number;
}

// The operator chose this address, and it is often on the same machine, so FETCH_NETWORKS does not apply.
const ANYWHERE = parseNetworks('0.0.0.0/0,::/0');
const MAX_BYTES = 4 * 1024 * 1024;
const DEEPL_QUOTA = 456;

/** The three shapes of an error's body: LibreTranslate's, OpenAI's and DeepL's. */
const failure = z.union([
  z.object({ error: z.string() }).transform(({ error }) => ({ message: error, code: undefined })),
  z.object({ error: z.object({ message: z.string(), code: z.unknown().optional() }) }).transform(({ error }) => error),
  z.object({ message: z.string(), code: z.unknown().optional() }),
]);

/** One JSON endpoint of a translation service. It follows no redirect, so text and key go nowhere else. */
export class ProviderApi {
  private readonly outbound: Outbound;
  private readonly url: string;

  constructor(
    private readonly label: string,
    path: string,
    private readonly options: ProviderApiOptions,
  ) {
    const url = new URL(options.url);
    const base = url.pathname.replace(/\/+$/, '');
    url.pathname = base.endsWith(path) ? base : base + path;
    this.url = url.href;
    this.outbound = new Outbound({ networks: ANYWHERE, userAgent: options.userAgent, hostDelays: false });
  }

  async post<T>(
    body: object,
    answer: z.ZodType<T>,
    more: { authorization?: string; signal?: AbortSignal },
  ): Promise<T> {
    const response = await this.outbound
      .request({
        url: this.url,
        method: 'POST',
        headers: { 'content-type': 'application/json', accept: 'application/json', authorization: more.authorization },
        body: JSON.stringify(body),
        maxBytes: MAX_BYTES,
        timeoutMs: this.options.timeoutMs,
        followRedirects: false,
        signal: more.signal,
      })
      .catch((error: unknown) => {
        if (!(error instanceof FetchError)) throw error;
        throw new TranslationError(
          'translation_unavailable',
          `${this.label} failed: ${error.message}`,
          error.retryable,
        );
      });
    if (response.status !== 200) throw this.refusal(response);
    const parsed = answer.safeParse(tryParseJson(response.body.toString()));
    if (parsed.success) return parsed.data;
    throw new TranslationError('translation_incomplete', `${this.label} sent no translation. Check TRANSLATION_URL.`);
  }

  close(): void {
    this.outbound.close();
  }

  private refusal({ status, headers, body }: OutboundResponse): TranslationError {
    const { apiKey } = this.options;
    const { message = '', code } = failure.safeParse(tryParseJson(body.toString())).data ?? {};
    const answered = `${this.label} answered ${status}`;
    // What a provider says of a key or an account is for the operator, not for the user who sees this.
    if (status === 401 || status === 403) {
      return new TranslationError('translation_unauthorized', `${answered}. Check TRANSLATION_API_KEY.`);
    }
    if (status === DEEPL_QUOTA || status === 402 || code === 'insufficient_quota') {
      return new TranslationError('translation_quota', `${answered}: the account's quota is spent.`);
    }
    if (isRetryableStatus(status)) {
      return new TranslationError('translation_unavailable', `${answered}.`, true, retryAfterMs(headers));
    }
    const cause = (apiKey ? message.replaceAll(apiKey, '…') : message).slice(0, 300) || 'check TRANSLATION_URL.';
    return new TranslationError('translation_rejected', `${answered}: ${cause}`);
  }
}
