import type { ComponentProps, VNode } from 'preact';
import { TextField } from '../../shared/ui/fields.js';
import type { FormValues } from '../../shared/ui/form.js';

/** A field named `url`. Its type is not `url`, so that an address without a scheme is accepted. */
export function AddressField(props: ComponentProps<typeof TextField>): VNode {
  return (
    <TextField
      name="url"
      inputmode="url"
      autocapitalize="none"
      autocomplete="off"
      spellcheck={false}
      required
      {...props}
    />
  );
}

/** With `https://` if it has no scheme. */
export function typedAddress(values: FormValues): string {
  const url = values.text('url').trim();
  return /^[a-z]+:\/\//i.test(url) ? url : `https://${url}`;
}
