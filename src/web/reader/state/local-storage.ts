/** The path keeps apart two servers that one proxy serves under different prefixes. */
const PREFIX = `feedlog${location.pathname}`;

export function readLocal<Value>(key: string): Value | undefined {
  const text = localStorage.getItem(PREFIX + key);
  return text === null ? undefined : (JSON.parse(text) as Value);
}

/** Undefined removes the key. */
export function writeLocal(key: string, value: unknown): void {
  if (value === undefined) localStorage.removeItem(PREFIX + key);
  else localStorage.setItem(PREFIX + key, JSON.stringify(value));
}

export function localKeys(): string[] {
  return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
}

/** Reports each key with this beginning that another tab changes. */
export function watchLocal(beginning: string, onChange: (key: string) => void): void {
  addEventListener('storage', ({ key }) => key?.startsWith(PREFIX + beginning) && onChange(key.slice(PREFIX.length)));
}
