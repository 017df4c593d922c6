import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button } from './button.js';

/** Shows a token or an address to be copied. */
export function CopyField({ label, value }: { label: string; value: string }): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    field.current?.select();
    await navigator.clipboard.writeText(value);
    setCopied(true);
  };
  return (
    <div class="copy-field">
      <input
        ref={field}
        aria-label={label}
        value={value}
        readOnly
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
      {/* Only a page on HTTPS or on this machine has a clipboard. */}
      {isSecureContext && <Button onClick={copy}>{copied ? 'Copied' : 'Copy'}</Button>}
    </div>
  );
}
