import type { VNode } from 'preact';
import { Checkbox, Select } from '../../shared/ui/fields.js';
import { prefer, preferences } from '../state/preferences.js';
import { Section } from '../parts/page.js';

const CHOICES = [
  ['theme', 'Theme', { system: 'Like the system', light: 'Light', dark: 'Dark' }],
  ['font', 'Typeface of articles', { serif: 'Serif', sans: 'Sans serif' }],
  ['textSize', 'Text size', { small: 'Small', medium: 'Medium', large: 'Large' }],
] as const;

export function Appearance(): VNode {
  const chosen = preferences.value;
  return (
    <Section title="On this device">
      <div class="columns">
        {CHOICES.map(([name, label, options]) => (
          <Select
            key={name}
            label={label}
            options={Object.entries(options)}
            initial={chosen[name]}
            onChange={(value) => prefer({ [name]: value })}
          />
        ))}
      </div>
      <Checkbox
        label="Mark an entry as read when I open it"
        initial={chosen.markReadOnOpen}
        onChange={(markReadOnOpen) => prefer({ markReadOnOpen })}
      />
      <Checkbox
        label="Keyboard shortcuts"
        hint="Press ? to see them."
        initial={chosen.shortcuts}
        onChange={(shortcuts) => prefer({ shortcuts })}
      />
    </Section>
  );
}
