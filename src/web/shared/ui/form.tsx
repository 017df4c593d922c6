import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../api/errors.js';
import { useAction } from './use-action.js';

/** What a form's fields hold, by their names. */
export class FormValues {
  private readonly data: FormData;

  constructor(readonly form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  text(name: string): string {
    return this.list(name)[0] ?? '';
  }

  /** Null for an empty field. */
  number(name: string): number | null {
    return this.text(name) === '' ? null : Number(this.text(name));
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }

  /** The values of the ticked boxes that share a name. */
  list(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === 'string');
  }

  file(name: string): File {
    return this.data.get(name) as File;
  }
}

interface FormProps {
  /** The button's text. */
  submit: string;
  danger?: boolean;
  /** A failure is shown in the form, which keeps what was typed. */
  onSubmit: (values: FormValues) => unknown;
  onInput?: (values: FormValues) => void;
  onCancel?: () => void;
  children?: ComponentChildren;
}

export function Form({ submit, danger, onSubmit, onInput, onCancel, children }: FormProps): VNode {
  const [failure, setFailure] = useState('');
  const { run, busy } = useAction(onSubmit, (error) => setFailure(messageOf(error)));
  return (
    <form
      class="stack"
      onInput={({ currentTarget }) => onInput?.(new FormValues(currentTarget))}
      onSubmit={(event) => {
        event.preventDefault();
        setFailure('');
        run(new FormValues(event.currentTarget));
      }}
    >
      {children}
      {failure && (
        <p class="callout danger" role="alert">
          {failure}
        </p>
      )}
      <div class="row">
        <button class={danger ? 'danger' : 'primary'} aria-disabled={busy}>
          {submit}
        </button>
        {onCancel && (
          <button type="button" class="quiet" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}
