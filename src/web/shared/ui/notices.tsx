import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { messageOf } from '../api/errors.js';
import { Icon } from './icon.js';

interface Notice {
  text: string;
  failure?: boolean;
  action?: { label: string; run: () => unknown };
}

const MAX_SHOWN = 3;
const notices = signal<Notice[]>([]);

function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

function show(notice: Notice): void {
  notices.value = [...notices.value.filter(({ text }) => text !== notice.text), notice].slice(-MAX_SHOWN);
  setTimeout(() => dismiss(notice), notice.action || notice.failure ? 15_000 : 4000);
}

export function notify(text: string, action?: Notice['action']): void {
  show({ text, action });
}

/** Shows an error's message, after `what` if that is given. */
export function notifyFailure(error: unknown, what?: string): void {
  show({ text: what ? `${what} ${messageOf(error)}` : messageOf(error), failure: true });
}

export function dismissNotices(): void {
  notices.value = [];
}

/** Put this in the page once. */
export function Notices(): VNode {
  const act = (notice: Notice): void => {
    dismiss(notice);
    Promise.resolve(notice.action?.run()).catch(notifyFailure);
  };
  return (
    <div class="notices" role="status" aria-atomic="false">
      {notices.value.map((notice) => (
        <div key={notice.text} class={notice.failure ? 'notice failure' : 'notice'}>
          <span>{notice.text}</span>
          {notice.action && (
            <button type="button" class="quiet notice-action" onClick={() => act(notice)}>
              {notice.action.label}
            </button>
          )}
          <button type="button" class="quiet icon-only" aria-label="Dismiss" onClick={() => dismiss(notice)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}
