import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon.js';
import { notifyFailure } from './notices.js';
import { useAction } from './use-action.js';

interface ButtonProps {
  /** Until its promise settles, more clicks do nothing. A failure is shown as a notice. */
  onClick: () => unknown;
  kind?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** Names a button that shows only an icon. */
  label?: string;
  pressed?: boolean;
  disabled?: boolean;
  children?: ComponentChildren;
}

/** It uses `aria-disabled`, because a button with `disabled` loses the focus. */
export function Button({ onClick, kind, icon, label, pressed, disabled, children }: ButtonProps): VNode {
  const { run, busy } = useAction(onClick, notifyFailure);
  return (
    <button
      type="button"
      class={children ? kind : `${kind ?? 'quiet'} icon-only`}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      aria-disabled={disabled || busy}
      onClick={() => disabled || run()}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
