import type { VNode } from 'preact';
import { route } from '../../shared/router.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { api } from '../api/client.js';
import type { Session } from '../api/types.js';
import { focusSoon } from '../parts/focus-soon.js';
import { useTitle } from '../parts/use-title.js';
import { loadSession, user } from './session.js';
import { SignOn } from './sign-on.js';
import './sign-in.css';

/** The first segments of the addresses that only a visitor who is not signed in has a use for. */
export const ENTRANCES = ['sign-in', 'sign-up', 'invitation'];

const COOKIE_REFUSED =
  "The browser did not keep the login. Allow cookies for this site, and open it by HTTPS if the server's PUBLIC_URL is HTTPS.";

/** Signs in or up at any address, which then shows its own view. */
export function SignIn({ session }: { session: Session }): VNode {
  const { segments, query } = route.value;
  const [place = '', code] = segments;
  const invitation = place === 'invitation' ? code : undefined;
  const isOpen = session.signUp === 'open';
  const isNew = invitation !== undefined || (isOpen && (place === 'sign-up' || place === ''));
  const title = isNew ? 'Create your account' : 'Sign in';
  useTitle(title);

  const submit = async (values: FormValues): Promise<void> => {
    const credentials = { username: values.text('username'), password: values.text('password') };
    if (isNew) await api.post('user', { ...credentials, invitation });
    await api.post('session', credentials);
    await loadSession();
    if (!user.peek()) throw new Error(COOKIE_REFUSED);
  };

  return (
    <main class="sign-in stack">
      <p class="brand">
        <span class="logo" /> Feedlog
      </p>
      <div class="card stack" key={title}>
        <h1>{title}</h1>
        {query.error && (
          <p class="callout danger" role="alert">
            Single sign-on failed: {query.error}
          </p>
        )}
        <Form submit={isNew ? 'Create account' : 'Sign in'} onSubmit={submit}>
          <TextField
            label="Username"
            name="username"
            autocomplete="username"
            autocapitalize="none"
            required
            ref={focusSoon}
          />
          <TextField
            label="Password"
            name="password"
            type="password"
            autocomplete={isNew ? 'new-password' : 'current-password'}
            minLength={isNew ? 8 : undefined}
            hint={isNew && 'At least 8 characters.'}
            required
          />
        </Form>
        {session.signOn && <SignOn invitation={invitation} hasFailed={query.error !== undefined} />}
      </div>
      <p class="muted">
        {isNew && <a href="#/sign-in">I already have an account</a>}
        {!isNew &&
          (isOpen ? <a href="#/sign-up">Create an account</a> : 'For an account, ask the operator for an invitation.')}
      </p>
    </main>
  );
}
