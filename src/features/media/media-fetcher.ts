import { Injectable } from '@nestjs/common';
import mime from 'mime';
import { KeyedLimiter } from '../../platform/concurrency/keyed-limiter.js';
import { Outbound, type OutboundResponse, type ResponseHeaders } from '../../platform/outbound/outbound.js';
import { FetchError } from '../../platform/outbound/requests/fetch-error.js';
import { Unprocessable } from '../../platform/primitives/problems.js';

const MIB = 1024 * 1024;
const MAX_BYTES = 25 * MIB;
/** A player that asks for more gets this much, and asks for the rest when it needs it. */
const RANGE_BYTES = 2 * MIB;
const TIMEOUT_MS = 30_000;
const DOWNLOADS_PER_USER = 6;
const MEDIA_TYPE = /^((image|audio|video)\/[\w.+-]+|application\/ogg)$/;

export interface Media {
  status: number;
  type: string;
  body: Buffer;
  /** For a part of the file. */
  contentRange?: string;
}

/** Downloads images, audio and video through the address guard, with nothing of the user's in the request. */
@Injectable()
export class MediaFetcher {
  private readonly users = new KeyedLimiter(DOWNLOADS_PER_USER);

  constructor(private readonly outbound: Outbound) {}

  async fetch(user: string, url: string, range: string | undefined, signal: AbortSignal): Promise<Media> {
    const { status, headers, body } = await this.users.run(user, () => this.download(url, range, signal), signal);
    const type = mediaTypeOf(url, headers);
    if (!isSuccess(status)) throw new Unprocessable(`The file's server answered ${status}.`);
    if (!type) throw new Unprocessable('The file is not an image, audio or video.');
    return { status, type, body, contentRange: status === 206 ? headers['content-range'] : undefined };
  }

  private download(url: string, range: string | undefined, signal: AbortSignal): Promise<OutboundResponse> {
    return this.outbound
      .request({
        url,
        headers: {
          accept: 'image/*, audio/*, video/*, */*;q=0.5',
          'accept-encoding': 'identity',
          range: bounded(range),
        },
        maxBytes: MAX_BYTES,
        timeoutMs: TIMEOUT_MS,
        wantsBody: (status, headers) => isSuccess(status) && mediaTypeOf(url, headers) !== undefined,
        signal,
      })
      .catch((error: unknown) => {
        throw error instanceof FetchError ? new Unprocessable(error.message) : error;
      });
  }
}

function isSuccess(status: number): boolean {
  return status === 200 || status === 206;
}

/** Object stores give `octet-stream` for a file that was uploaded without a type, and its extension then counts. */
function mediaTypeOf(url: string, headers: ResponseHeaders): string | undefined {
  const given = headers['content-type']?.split(';')[0]?.trim().toLowerCase();
  const type = given && !given.endsWith('/octet-stream') ? given : mime.getType(new URL(url).pathname);
  return type && MEDIA_TYPE.test(type) ? type : undefined;
}

/** One range of at most `RANGE_BYTES`. Any other form is ignored, as HTTP allows. */
function bounded(range: string | undefined): string | undefined {
  const [, first, last] = /^bytes=(\d{0,15})-(\d{0,15})$/.exec(range ?? '') ?? [];
  if (!first) return last ? `bytes=-${Math.min(Number(last), RANGE_BYTES)}` : undefined;
  return `bytes=${first}-${Math.min(Number(last || Infinity), Number(first) + RANGE_BYTES - 1)}`;
}
