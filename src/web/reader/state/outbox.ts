import { signal } from '@preact/signals';
import type { Marks } from '../api/types.js';
import { localKeys, readLocal, watchLocal, writeLocal } from './local-storage.js';

export const OUTBOX_PREFIX = 'outbox.';

/** The marks that the server has yet to confirm. Each entry has a key of its own, so that two tabs lose none. */
class Outbox {
  /** How many entries have marks waiting. */
  readonly size = signal(0);
  private readonly waiting = new Map<string, Marks>();
  private prefix = OUTBOX_PREFIX;

  /** The keys name the user, because they outlast a session that expires. */
  open(userId: string): void {
    this.prefix = `${OUTBOX_PREFIX}${userId}.`;
    const read = (key: string): void => this.hold(key.slice(this.prefix.length), readLocal(key));
    for (const key of localKeys()) if (key.startsWith(this.prefix)) read(key);
    watchLocal(this.prefix, read);
  }

  marksOf(id: string): Marks | undefined {
    return this.waiting.get(id);
  }

  oldest(): [id: string, marks: Marks] | undefined {
    return this.waiting.entries().next().value;
  }

  add(id: string, marks: Marks): void {
    this.store(id, { ...this.waiting.get(id), ...marks });
  }

  /** Removes the marks that were sent, and keeps any that the user has changed since. */
  remove(id: string, sent: Marks): void {
    const changed = Object.entries(this.waiting.get(id) ?? {}).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(sent[name as keyof Marks]),
    );
    this.store(id, changed.length > 0 ? Object.fromEntries(changed) : undefined);
  }

  private store(id: string, marks: Marks | undefined): void {
    writeLocal(this.prefix + id, marks);
    this.hold(id, marks);
  }

  private hold(id: string, marks: Marks | undefined): void {
    if (marks) this.waiting.set(id, marks);
    else this.waiting.delete(id);
    this.size.value = this.waiting.size;
  }
}

export const outbox = new Outbox();
