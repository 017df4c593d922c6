/**
 * When the focused element is removed, a browser gives the focus to the body, and a keyboard's user loses their place.
 * This gives it to the nearest remaining ancestor that has a `tabindex` instead.
 */
export function keepFocus(): void {
  let path: EventTarget[] = [];
  addEventListener('focusin', (event) => (path = event.composedPath()));
  new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    const [focused, ...ancestors] = path.filter((target) => target instanceof HTMLElement);
    if (focused?.isConnected !== false) return;
    ancestors.find((each) => each.isConnected && each.hasAttribute('tabindex'))?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
