import type { VNode } from 'preact';
import { TextField } from '../shared/ui/fields.js';
import { Form } from '../shared/ui/form.js';
import { signIn } from './server/admin.js';

export function SignIn(): VNode {
  return (
    <main class="card stack sign-in">
      <h1 class="row">
        <span class="logo" /> Feedlog console
      </h1>
      <Form submit="Sign in" onSubmit={(values) => signIn(values.text('token').trim())}>
        <TextField
          label="The operator's token"
          hint="It is in DATA_DIR/operator.token, unless OPERATOR_TOKEN is set. Only this tab keeps it."
          name="token"
          type="password"
          autocomplete="off"
          required
          autofocus
        />
      </Form>
    </main>
  );
}
