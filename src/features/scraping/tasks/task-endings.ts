import { Injectable } from '@nestjs/common';
import { WakeSignal } from '../../../platform/concurrency/wake-signal.js';
import { EventCodec } from '../../../platform/event-log/event-codec.js';
import type { Erasure, Event } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { TASK_PROGRESS, taskStream } from './task.events.js';
import { isUnfinished, type Task } from './task.js';
import { Tasks } from './tasks.js';

const PROGRESS = new Set<string>(TASK_PROGRESS);

interface Waiter {
  changed: WakeSignal;
  /** The stream can still be read for a moment after the event that erases it. */
  isErased: boolean;
}

/** Waits for tasks to end. The tail brings every process's events, so it does not matter which one does the work. */
@Injectable()
export class TaskEndings {
  /** By the task's stream. */
  private readonly waiters = new Map<string, Set<Waiter>>();

  constructor(
    private readonly tasks: Tasks,
    tail: LogTail,
    { kinds }: EventCodec,
  ) {
    tail.listen((event) => {
      if (this.waiters.size === 0 || event.unreadable) return;
      const erased = kinds[event.type]?.erases ? (event as Event as Erasure).data.streams : [];
      for (const stream of PROGRESS.has(event.type) ? [event.stream] : erased) {
        for (const waiter of this.waiters.get(stream) ?? []) {
          waiter.isErased ||= erased.length > 0;
          waiter.changed.wake();
        }
      }
    });
  }

  /** Gives the task once it has ended, or as it is after `ms` or when `signal` aborts. Undefined if it is erased. */
  async wait(id: string, ms: number, signal: AbortSignal): Promise<Task | undefined> {
    const [stream, deadline] = [taskStream(id), performance.now() + ms];
    const waiter: Waiter = { changed: new WakeSignal(), isErased: false };
    const waiters = this.waiters.get(stream) ?? new Set();
    this.waiters.set(stream, waiters.add(waiter));
    try {
      for (;;) {
        const task = waiter.isErased ? undefined : await this.tasks.find(id);
        const leftMs = deadline - performance.now();
        if (!task || !isUnfinished(task) || leftMs <= 0 || signal.aborted) return task;
        await waiter.changed.wait(leftMs, signal);
      }
    } finally {
      waiters.delete(waiter);
      if (waiters.size === 0) this.waiters.delete(stream);
    }
  }
}
