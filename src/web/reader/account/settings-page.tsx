import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../../shared/ui/button.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { notify } from '../../shared/ui/notices.js';
import { api } from '../api/client.js';
import { Page, Section } from '../parts/page.js';
import { rememberAddress } from '../session/return-address.js';
import { loadSession, session, user } from '../session/session.js';
import { signOut } from '../session/sign-out.js';
import { ApiKeys } from './api-keys.js';
import { Appearance } from './appearance.js';
import { YourData } from './your-data.js';

function Password({ onChanged }: { onChanged: () => void }): VNode {
  const username = user.value?.username;
  const change = async (values: FormValues): Promise<void> => {
    await api.post('resetpassword', { username, password: values.text('password') });
    values.form.reset();
    onChanged();
    const wasLinked = session.peek()?.signOnLinked;
    await loadSession();
    const isUnlinked = wasLinked && !session.peek()?.signOnLinked;
    notify(`Your password is changed.${isUnlinked ? ' Link single sign-on again to go on using it.' : ''}`);
  };
  return (
    <Section title="Password" intro="A new one signs out your other devices and apps, and revokes your API keys.">
      <Form submit="Change the password" onSubmit={change}>
        <input hidden readOnly autocomplete="username" value={username} />
        <TextField
          label="New password"
          name="password"
          type="password"
          autocomplete="new-password"
          minLength={8}
          required
        />
      </Form>
    </Section>
  );
}

function SignOn({ linked }: { linked: boolean }): VNode {
  const link = async (): Promise<void> => {
    const { url } = await api.post<{ url: string }>('session/sign-on/link');
    rememberAddress();
    location.assign(url);
  };
  const unlink = (): Promise<void> => api.delete('session/sign-on/link').then(loadSession);
  return (
    <Section
      title="Single sign-on"
      intro={linked ? 'You can sign in through the provider.' : 'Link it to sign in without your password.'}
    >
      <div>
        <Button onClick={linked ? unlink : link}>{linked ? 'Unlink' : 'Link single sign-on'}</Button>
      </div>
    </Section>
  );
}

export function SettingsPage(): VNode {
  const [passwordChanges, setPasswordChanges] = useState(0);
  return (
    <Page
      title="Settings"
      intro={`Signed in as ${user.value?.username}.`}
      actions={<Button onClick={signOut}>Sign out</Button>}
    >
      <Appearance />
      <Password onChanged={() => setPasswordChanges(passwordChanges + 1)} />
      {session.value?.signOn && <SignOn linked={session.value.signOnLinked} />}
      <ApiKeys version={passwordChanges} />
      <YourData />
    </Page>
  );
}
