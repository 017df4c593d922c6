import { effect, signal } from '@preact/signals';
import { readLocal, watchLocal, writeLocal } from './local-storage.js';

interface Preferences {
  theme: 'system' | 'light' | 'dark';
  font: 'serif' | 'sans';
  textSize: 'small' | 'medium' | 'large';
  order: 'newest' | 'oldest';
  markReadOnOpen: boolean;
  shortcuts: boolean;
  /** Whether the sidebar shows a category's sources, by its id. */
  expanded: Partial<Record<number, boolean>>;
}

export const PREFERENCES_KEY = 'preferences';
const DEFAULTS: Preferences = {
  theme: 'system',
  font: 'serif',
  textSize: 'medium',
  order: 'newest',
  markReadOnOpen: true,
  shortcuts: true,
  expanded: {},
};

const stored = (): Preferences => ({ ...DEFAULTS, ...readLocal<Partial<Preferences>>(PREFERENCES_KEY) });

/** They belong to the device, and the server never has them. */
export const preferences = signal(stored());

export function prefer(changes: Partial<Preferences>): void {
  writeLocal(PREFERENCES_KEY, (preferences.value = { ...preferences.peek(), ...changes }));
}

watchLocal(PREFERENCES_KEY, () => (preferences.value = stored()));
effect(() => {
  const { theme, font, textSize } = preferences.value;
  Object.assign(document.documentElement.dataset, { theme, font, textSize });
});
