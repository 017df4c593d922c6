import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { useId, useState } from 'preact/hooks';

interface Labelled {
  label: string;
  hint?: ComponentChildren;
}

interface ControlIds {
  id: string;
  'aria-describedby'?: string;
}

function Field({ label, hint, control }: Labelled & { control: (ids: ControlIds) => VNode }): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {control({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      <Hint id={id} hint={hint} />
    </div>
  );
}

function Hint({ id, hint }: { id: string; hint: ComponentChildren }): VNode | null {
  return hint ? (
    <p class="hint" id={`${id}-hint`}>
      {hint}
    </p>
  ) : null;
}

export function TextField({ label, hint, ...input }: Labelled & ComponentProps<'input'>): VNode {
  return <Field label={label} hint={hint} control={(ids) => <input {...ids} {...input} />} />;
}

export function TextArea({ label, hint, ...area }: Labelled & ComponentProps<'textarea'>): VNode {
  return <Field label={label} hint={hint} control={(ids) => <textarea {...ids} {...area} />} />;
}

interface SelectProps extends Labelled {
  name?: string;
  options: (readonly [value: string | number, text: string])[];
  /** The choice at first. */
  initial?: string | number | null;
  onChange?: (value: string) => void;
}

export function Select({ label, hint, name, options, initial, onChange }: SelectProps): VNode {
  const [chosen, setChosen] = useState(String(initial ?? options[0]?.[0]));
  const choose = (value: string): void => {
    setChosen(value);
    onChange?.(value);
  };
  const control = (ids: ControlIds): VNode => (
    <select {...ids} name={name} value={chosen} onInput={({ currentTarget }) => choose(currentTarget.value)}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
  return <Field label={label} hint={hint} control={control} />;
}

interface CheckboxProps extends Labelled {
  name?: string;
  value?: string;
  /** Whether it is ticked at first. */
  initial?: boolean;
  onChange?: (checked: boolean) => void;
}

export function Checkbox({ label, hint, name, value, initial, onChange }: CheckboxProps): VNode {
  const id = useId();
  return (
    <div class="checkbox">
      <input
        type="checkbox"
        id={id}
        name={name}
        value={value ?? 'on'}
        defaultChecked={initial}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={({ currentTarget }) => onChange?.(currentTarget.checked)}
      />
      <label for={id}>{label}</label>
      <Hint id={id} hint={hint} />
    </div>
  );
}
