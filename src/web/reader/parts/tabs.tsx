import type { VNode } from 'preact';

interface TabsProps<Name> {
  label: string;
  tabs: (readonly [name: Name, text: string])[];
  chosen: Name;
  onChoose: (name: Name) => void;
}

export function Tabs<Name extends string>({ label, tabs, chosen, onChoose }: TabsProps<Name>): VNode {
  return (
    <div class="tabs" role="group" aria-label={label}>
      {tabs.map(([name, text]) => (
        <button key={name} type="button" aria-pressed={name === chosen} onClick={() => onChoose(name)}>
          {text}
        </button>
      ))}
    </div>
  );
}
