import { Injectable } from '@nestjs/common';
import { EventCodec } from '../../../platform/event-log/event-codec.js';
import { StreamErased, unlessErased } from '../../../platform/event-log/event-log.js';
import type { Erasure, Event } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { taskStream } from './task.events.js';

/** Stops what this process is doing for a task as soon as any process erases it. */
@Injectable()
export class RunningWork {
  private readonly running = new Map<AbortController, string>();

  constructor(tail: LogTail, { kinds }: EventCodec) {
    tail.listen((event) => {
      if (!kinds[event.type]?.erases || event.unreadable) return;
      const { streams } = (event as Event as Erasure).data;
      for (const [work, stream] of this.running) if (streams.includes(stream)) work.abort(new StreamErased());
    });
  }

  /** Work on an erased task ends without an error. */
  async forTask(task: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const erased = new AbortController();
    this.running.set(erased, taskStream(task));
    try {
      await work(AbortSignal.any([signal, erased.signal]));
    } catch (error) {
      if (!erased.signal.aborted) unlessErased(error);
    } finally {
      this.running.delete(erased);
    }
  }
}
