/** Derives a value from an object that never changes, once for as long as the object lives. */
export function weakMemo<Key extends object, Value extends object>(derive: (key: Key) => Value): (key: Key) => Value {
  const derived = new WeakMap<Key, Value>();
  return (key) => {
    let value = derived.get(key);
    if (!value) derived.set(key, (value = derive(key)));
    return value;
  };
}
