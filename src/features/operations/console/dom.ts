type Tags = HTMLElementTagNameMap;
export type Child = Node | string;

/** Makes an element. A string among its children is always text. */
export function h<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> = {},
  ...children: Child[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function find<Kind extends HTMLElement>(selector: string, kind: new () => Kind): Kind {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`The page has no ${selector}.`);
  return element;
}

export function muted(text: string): HTMLElement {
  return h('p', { className: 'muted' }, text);
}

/** Shows why something that the operator asked for failed, until they ask for something else. */
export function attempt(action: () => Promise<unknown>): void {
  const refusal = find('#refusal', HTMLElement);
  refusal.textContent = '';
  action().catch((error: Error) => (refusal.textContent = error.message));
}

/** `subject` says all that `action` acts on, since `patch` takes two buttons that look alike for the same. */
export function button(text: string, subject: string, action: () => Promise<unknown>): HTMLElement {
  return h('button', { ariaLabel: `${text} ${subject}`, onclick: () => attempt(action) }, text);
}

/** Replaces only what has changed, so that focus, a selection and a click under way survive a refresh. */
export function patch(parent: Node, children: Node[]): void {
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
  for (const [index, child] of children.entries()) {
    const old = parent.childNodes[index];
    if (!old) parent.appendChild(child);
    else if (old.cloneNode().isEqualNode(child.cloneNode())) patch(old, [...child.childNodes]);
    else old.replaceWith(child);
  }
}

/** In the operator's time zone. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}
