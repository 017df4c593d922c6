import PQueue from 'p-queue';
import { enqueue } from './enqueue.js';

/** A queue for each key, such as a host or a user. An idle key's queue is dropped. */
export class KeyedLimiter {
  private readonly queues = new Map<string, PQueue>();

  /** A key runs `concurrency` tasks at once, which start at least `gapMs` apart. */
  constructor(
    private readonly concurrency: number,
    private readonly gapMs = 0,
  ) {}

  get size(): number {
    return this.queues.size;
  }

  /** How many of a key's tasks are running or waiting. */
  load(key: string): number {
    const queue = this.queues.get(key);
    return queue ? queue.pending + queue.size : 0;
  }

  run<Result>(key: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return enqueue(this.queues.get(key) ?? this.createQueue(key), work, signal);
  }

  private createQueue(key: string): PQueue {
    const { concurrency, gapMs } = this;
    const queue = new PQueue({ concurrency, ...(gapMs > 0 && { intervalCap: 1, interval: gapMs, strict: true }) });
    const drop = (): void => void this.queues.delete(key);
    let dropping: NodeJS.Timeout | undefined;
    // The queue remembers when its last task started, so it is kept until the gap has passed.
    queue.on('idle', () => {
      clearTimeout(dropping);
      if (gapMs > 0) dropping = setTimeout(drop, gapMs).unref();
      else drop();
    });
    queue.on('add', () => clearTimeout(dropping));
    this.queues.set(key, queue);
    return queue;
  }
}
