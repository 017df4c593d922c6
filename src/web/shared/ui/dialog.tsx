import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Form } from './form.js';
import { Icon } from './icon.js';
import { ignoreSecondClick } from './second-click.js';

interface OpenDialog {
  title: string;
  content: VNode;
  wide?: boolean;
}

const current = signal<OpenDialog | null>(null);

/** Shows a modal dialog, in place of any other. Closing it returns the focus to where it was. */
export function openDialog(title: string, content: VNode, { wide = false } = {}): void {
  current.value = { title, content, wide };
}

export function closeDialog(): void {
  current.value = null;
}

interface Confirmation {
  title: string;
  /** What will happen. */
  text: ComponentChildren;
  /** The button's text. */
  verb: string;
  run: () => Promise<unknown>;
}

/** Asks before an action that cannot be undone. The dialog stays open, and says why, if the action fails. */
export function confirmAction({ title, text, verb, run }: Confirmation): void {
  openDialog(
    title,
    <Form submit={verb} danger onSubmit={() => run().then(closeDialog)} onCancel={closeDialog}>
      <p>{text}</p>
    </Form>,
  );
}

/** Put this in the page once. */
export function Dialogs(): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const shown = current.value;
  useLayoutEffect(() => {
    element.current?.close();
    if (shown) element.current?.showModal();
  }, [shown]);
  return (
    <dialog
      ref={element}
      class={shown?.wide ? 'wide' : undefined}
      aria-labelledby="dialog-title"
      onCancel={({ target }) => target === element.current && closeDialog()}
      // A double click on the button that opens the dialog ends on the backdrop, or on one of the dialog's buttons.
      onMouseDown={({ target, detail }) => target === element.current && detail < 2 && closeDialog()}
      onClickCapture={ignoreSecondClick}
    >
      {shown && (
        <div class="dialog-body stack" key={shown}>
          <h2 id="dialog-title">{shown.title}</h2>
          {shown.content}
          <button type="button" class="quiet icon-only dialog-close" aria-label="Close" onClick={closeDialog}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </dialog>
  );
}
