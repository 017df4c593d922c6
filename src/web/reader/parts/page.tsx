import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { DrawerButton } from './drawer-button.js';
import { useTitle } from './use-title.js';
import './page.css';

interface PageProps {
  title: string;
  intro?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** The frame of a view that is not a list of entries. */
export function Page({ title, intro, actions, children }: PageProps): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useTitle(title);
  useLayoutEffect(() => heading.current?.focus(), []);
  return (
    <div class="page">
      <div class="page-body stack">
        <header class="page-header">
          <DrawerButton />
          <h1 ref={heading} tabIndex={-1} dir="auto">
            {title}
          </h1>
          {actions && <div class="row">{actions}</div>}
        </header>
        {intro && <p class="muted">{intro}</p>}
        {children}
      </div>
    </div>
  );
}

export function Section({ title, intro, children }: Omit<PageProps, 'actions'>): VNode {
  const id = useId();
  return (
    <section class="card stack" aria-labelledby={id}>
      <div>
        <h2 id={id}>{title}</h2>
        {intro && <p class="muted section-intro">{intro}</p>}
      </div>
      {children}
    </section>
  );
}

interface ItemProps {
  title: ComponentChildren;
  detail?: ComponentChildren;
  /** Buttons. */
  children?: ComponentChildren;
}

/** A line of a `ul` with the class `items`. */
export function Item({ title, detail, children }: ItemProps): VNode {
  return (
    <li>
      <div class="item-text">
        <div class="item-title">{title}</div>
        {detail && <div class="muted small">{detail}</div>}
      </div>
      {children}
    </li>
  );
}
