import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { z } from 'zod';
import { fetchSettings, readVariables, Settings } from '../../../platform/config/settings.js';
import { HostPauses } from '../../../platform/host-pauses/host-pauses.js';
import { Outbound } from '../../../platform/outbound/outbound.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { Browser } from '../fetching/browser.js';
import { PageFetcher } from '../fetching/page-fetcher.js';
import type { InWorker } from '../stages/stage.js';
import { UnreadableError } from '../common/unreadable.js';
import { createTranslator, translationSettings } from '../stages/translation/translation-settings.js';
import type { Translator } from '../stages/translation/translator.js';
import { userOfQueue } from './task-jobs.js';

const WORKER_SECONDS = 30;

/** What steps work with. Each starts its programs and loads its libraries on first use. */
@Injectable()
export class StepTools implements OnApplicationShutdown {
  readonly translator: Translator;
  readonly fetcher: PageFetcher;
  private readonly browser: Browser;

  constructor(
    settings: Settings,
    outbound: Outbound,
    pauses: HostPauses,
    private readonly pool: WorkerPool,
  ) {
    const { networks, userAgent } = fetchSettings(settings);
    this.translator = createTranslator(readVariables(z.object(translationSettings)), userAgent);
    const { CHROMIUM_BIN: executable, RATE_LIMIT: hostDelays } = settings;
    this.browser = new Browser({ networks, executable, userAgent });
    this.fetcher = new PageFetcher({ outbound, pauses, browser: this.browser, hostDelays });
  }

  /** All of a user's queues have one share of the threads. */
  workersOf(queue: string, signal: AbortSignal): InWorker {
    const owner = userOfQueue(queue);
    return (file, name, input) =>
      abortable(this.pool.run({ file, name, seconds: WORKER_SECONDS, owner, signal }, input), signal).catch(
        (error: unknown) => {
          throw error instanceof TaskTooCostly ? new UnreadableError('too_complex', error.message) : error;
        },
      );
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.browser.close(), this.translator.close()]);
  }
}
