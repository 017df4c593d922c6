import type { VNode } from 'preact';
import { useId, useRef } from 'preact/hooks';
import { Icon } from './icon.js';
import { notifyFailure } from './notices.js';

export type MenuItem = readonly [text: string, run: () => unknown];

const GAP = 4;

/** A button that shows more actions. An item that is false is left out. */
export function Menu({ label, items }: { label: string; items: (MenuItem | false)[] }): VNode {
  const id = useId();
  const popover = useRef<HTMLDivElement>(null);
  const place = (button: Element): void => {
    const { top, bottom, right } = button.getBoundingClientRect();
    const opensUp = top > innerHeight / 2;
    const inset = [
      opensUp ? 'auto' : `${bottom + GAP}px`,
      `${Math.max(GAP, innerWidth - right)}px`,
      opensUp ? `${innerHeight - top + GAP}px` : 'auto',
      'auto',
    ];
    popover.current?.style.setProperty('inset', inset.join(' '));
  };
  const choose = (run: () => unknown): void => {
    popover.current?.hidePopover();
    Promise.resolve(run()).catch(notifyFailure);
  };
  return (
    <>
      <button
        type="button"
        class="quiet icon-only"
        aria-label={label}
        title={label}
        popovertarget={id}
        onClick={({ currentTarget }) => place(currentTarget)}
      >
        <Icon name="more" />
      </button>
      <div class="menu" id={id} popover="auto" ref={popover}>
        {items
          .filter((item) => item !== false)
          .map(([text, run], index) => (
            <button key={text} type="button" class="quiet" autofocus={index === 0} onClick={() => choose(run)}>
              {text}
            </button>
          ))}
      </div>
    </>
  );
}
