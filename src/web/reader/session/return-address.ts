const KEY = 'feedlog.return-address';

/** Single sign-on comes back to the reader's first view, so the tab remembers the one that it left. */
export function rememberAddress(): void {
  sessionStorage.setItem(KEY, location.hash);
}

export function takeRememberedAddress(): string | null {
  const address = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  return address;
}
