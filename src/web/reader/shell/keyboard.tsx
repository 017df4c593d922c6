import { openDialog } from '../../shared/ui/dialog.js';
import { notifyFailure } from '../../shared/ui/notices.js';
import { preferences } from '../state/preferences.js';
import { SHORTCUTS } from './shortcuts.js';

const SEQUENCE_MS = 1500;
const KEY_NAMES: Partial<Record<string, string>> = { ArrowRight: '→', ArrowLeft: '←', Escape: 'Esc' };

/** Elements that have their own use for a key. */
const OWNERS: Partial<Record<string, string>> = {
  Enter: 'a, button, summary, audio, video',
  ArrowLeft: 'pre, .table-frame, audio, video',
  ArrowRight: 'pre, .table-frame, audio, video',
};

export function showShortcuts(): void {
  openDialog(
    'Keyboard shortcuts',
    <div class="shortcuts" tabIndex={0} role="group" aria-label="Shortcuts">
      {Object.entries(SHORTCUTS).map(([group, shortcuts]) => (
        <div key={group}>
          <h3>{group}</h3>
          <dl>
            {shortcuts.map(([keys, description]) => (
              <div key={description}>
                <dt>{description}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{KEY_NAMES[key] ?? key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </div>,
    { wide: true },
  );
}

const actions = new Map<string, () => unknown>([
  ['?', showShortcuts],
  ...Object.values(SHORTCUTS).flatMap((group) =>
    group.flatMap(([keys, , run]) => keys.map((key) => [key, run] as const)),
  ),
]);

function isForPage(event: KeyboardEvent): boolean {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  const target = event.target as Element;
  // Some layouts type "#" or "/" with AltGr, which Windows reports as Ctrl and Alt.
  const isModified = (ctrlKey || metaKey || altKey) && !event.getModifierState('AltGraph');
  if (isModified || event.defaultPrevented || (shiftKey && key.length > 1)) return false;
  if (key.length === 1 && !preferences.peek().shortcuts) return false;
  return (
    !document.querySelector('dialog[open], :popover-open') &&
    !target.closest(`input, textarea, select, ${OWNERS[key] ?? 'input'}`)
  );
}

export function listenToKeys(): void {
  let previous = { key: '', timeStamp: 0 };
  document.addEventListener('keydown', (event) => {
    const { key, timeStamp, target } = event;
    if (key === 'Escape' && target instanceof HTMLInputElement && target.id === 'search')
      document.getElementById('list-title')?.focus();
    if (!isForPage(event)) return;
    const sequence = timeStamp - previous.timeStamp < SEQUENCE_MS ? `${previous.key} ${key}` : '';
    const action = actions.get(sequence) ?? actions.get(key);
    previous = { key: action ? '' : key, timeStamp };
    if (!action) return;
    event.preventDefault();
    Promise.resolve(action()).catch(notifyFailure);
  });
}
