import type { ComponentChildren, VNode } from 'preact';
import { useCallback } from 'preact/hooks';
import { hrefOf, navigate, route } from '../../shared/router.js';
import { Form } from '../../shared/ui/form.js';

interface FiltersProps {
  submit: string;
  /** Runs after the address has been set, even if it stays the same. */
  onSubmit?: () => void;
  children: ComponentChildren;
}

/** A form whose fields are the query of the view's address. It shows that query again when a link or Back changes it. */
export function Filters({ submit, onSubmit, children }: FiltersProps): VNode {
  const { segments, query } = route.value;
  const fill = (container: HTMLElement | null): void => {
    for (const field of fieldsIn(container)) field.value = query[field.name] ?? '';
  };
  return (
    <div class="filters" ref={useCallback(fill, [query])}>
      <Form
        submit={submit}
        onSubmit={({ form }) => {
          navigate(hrefOf(segments, Object.fromEntries(fieldsIn(form).map(({ name, value }) => [name, value.trim()]))));
          onSubmit?.();
        }}
      >
        <div class="columns">{children}</div>
      </Form>
    </div>
  );
}

function fieldsIn(container: HTMLElement | null): (HTMLInputElement | HTMLSelectElement)[] {
  return [...(container?.querySelectorAll<HTMLInputElement | HTMLSelectElement>('[name]') ?? [])];
}
