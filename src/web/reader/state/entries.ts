import { batch, type ReadonlySignal, type Signal, signal } from '@preact/signals';
import { isTemporary } from '../../shared/api/errors.js';
import { api } from '../api/client.js';
import type { Entry, Marks } from '../api/types.js';
import { copiedEntry, copyEntry, patchCopies } from './offline-copy.js';
import { outbox } from './outbox.js';

export interface KnownEntry extends Entry {
  /** Lists come without text. A `stale` text is shown while a newer one loads. */
  text: 'missing' | 'stale' | 'current';
}

/** An entry as the server last gave it. The times are of `performance.now()`. */
interface Stored {
  entry: KnownEntry;
  /** An answer that was asked for before this has older marks. */
  markedAt: number;
  /** An answer that was asked for before this has an older text. */
  editedAt: number;
}

export function titleOf({ title, url }: Entry): string {
  return title || url || 'Untitled';
}

/** The time by which the server orders lists. */
export function timeOf({ publishedAt, discoveredAt }: Entry): string {
  return publishedAt && publishedAt < discoveredAt ? publishedAt : discoveredAt;
}

export function marksOf({ is_read, is_starred, is_bookmarked, labels }: Entry): Required<Marks> {
  return { is_read, is_starred, is_bookmarked, labels };
}

/** Holds each entry once for all lists, with the outbox's marks laid over the server's. */
export class EntryStore {
  private readonly stored = new Map<string, Stored>();
  private readonly signals = new Map<string, Signal<KnownEntry | undefined>>();
  private readonly loading = new Map<string, Promise<void>>();

  /** With `at`, it holds entries as they were at that time, and leaves the outbox and the offline copy alone. */
  constructor(readonly at?: string) {}

  of(id: string): ReadonlySignal<KnownEntry | undefined> {
    const shown = this.signals.get(id) ?? signal(this.peek(id));
    this.signals.set(id, shown);
    return shown;
  }

  peek(id: string): KnownEntry | undefined {
    const entry = this.stored.get(id)?.entry;
    const waiting = this.at ? undefined : outbox.marksOf(id);
    return entry && waiting ? { ...entry, ...waiting } : entry;
  }

  all(): KnownEntry[] {
    return [...this.stored.keys()].flatMap((id) => this.peek(id) ?? []);
  }

  /** Takes in the entries of an answer. One that comes without its text keeps the text that it had. */
  receive(items: Entry[], text: KnownEntry['text'], askedAt: number): void {
    batch(() => {
      for (const item of items) {
        const { entry: known, markedAt = 0, editedAt = 0 } = this.stored.get(item.id) ?? {};
        const entry: KnownEntry = { ...item, text: text === 'current' && editedAt > askedAt ? 'stale' : text };
        if (known && markedAt > askedAt) Object.assign(entry, marksOf(known));
        if (known && known.text !== 'missing' && text === 'missing')
          Object.assign(entry, { content: known.content, processing: known.processing, text: known.text });
        this.stored.set(item.id, { entry, markedAt: Math.max(markedAt, askedAt), editedAt });
        if (text === 'current' && !this.at) copyEntry(entry);
        this.publish(item.id);
      }
    });
  }

  /** Sets marks that the server has, unless newer ones came after `askedAt`. */
  patch(changes: (Marks & { id: string })[], askedAt = performance.now()): void {
    const newer = changes.filter(({ id }) => (this.stored.get(id)?.markedAt ?? 0) <= askedAt);
    patchCopies(newer);
    batch(() => {
      for (const change of newer) {
        const stored = this.stored.get(change.id);
        if (!stored) continue;
        Object.assign(stored, { entry: { ...stored.entry, ...change }, markedAt: askedAt });
        if (stored.entry.text !== 'missing') copyEntry(stored.entry);
        this.publish(change.id);
      }
    });
  }

  /** Notes that the server has another text for an entry. */
  markEdited(id: string): void {
    const stored = this.stored.get(id);
    if (!stored) return;
    stored.editedAt = performance.now();
    if (stored.entry.text === 'current') stored.entry = { ...stored.entry, text: 'stale' };
    this.publish(id);
  }

  /** Resolves when the entry has its current text. Without the server, it takes the offline copy's, and rejects. */
  loadText(id: string): Promise<void> {
    const loading = this.loading.get(id) ?? this.fetchText(id).finally(() => this.loading.delete(id));
    this.loading.set(id, loading);
    return loading;
  }

  /** Shows an entry anew, after a change here or in the outbox. */
  publish(id: string): void {
    const shown = this.signals.get(id);
    if (shown) shown.value = this.peek(id);
  }

  private async fetchText(id: string): Promise<void> {
    try {
      while (this.peek(id)?.text !== 'current') {
        const askedAt = performance.now();
        const entry = await api.get<Entry>(`userfeed/${encodeURIComponent(id)}`, { at: this.at });
        this.receive([entry], 'current', askedAt);
      }
    } catch (error) {
      const copy = isTemporary(error) && !this.at ? await copiedEntry(id) : undefined;
      if (copy && (this.peek(id)?.text ?? 'missing') === 'missing') this.receive([copy], 'stale', 0);
      throw error;
    }
  }
}

export const entries = new EntryStore();
