// Puts some members in front of an object's own.

const extended = /* @__PURE__ */ new WeakSet<object>();

/** Whether an extension made this object. Then its members need not agree with each other. */
export function isExtended(value: object): boolean {
  return extended.has(value);
}

/** An object that has the members of `overrides`, and for any other asks `inner`. */
export function withOverrides<Inner extends object>(inner: Inner, overrides: object): Inner {
  const proxy = new Proxy(inner, {
    get(_, key) {
      if (Object.hasOwn(overrides, key)) return Reflect.get(overrides, key);
      // Getters and methods run on the inner object, since only that has its private fields.
      const member = Reflect.get(inner, key);
      return typeof member === "function" && key !== "constructor" ? member.bind(inner) : member;
    },
    set: (_, key, value) =>
      Reflect.set(Object.hasOwn(overrides, key) ? overrides : inner, key, value),
    has: (_, key) => key in overrides || key in inner,
    ownKeys: () => [...new Set([...Reflect.ownKeys(inner), ...Reflect.ownKeys(overrides)])],
    getOwnPropertyDescriptor: (_, key) =>
      Reflect.getOwnPropertyDescriptor(overrides, key) ??
      Reflect.getOwnPropertyDescriptor(inner, key),
  });
  extended.add(proxy);
  return proxy;
}

/** Overrides for a store's `set` and `delete`, if it has them, that report each changed key. */
export function noticingWrites(store: object, onWritten: (key: string) => void): object {
  const overrides: Record<string, unknown> = {};
  for (const name of ["set", "delete"]) {
    const write = Reflect.get(store, name);
    if (typeof write !== "function") continue;
    overrides[name] = (key: string, ...others: unknown[]) => {
      const result = write.call(store, key, ...others);
      // A write that fails may have landed too.
      if (result instanceof Promise) return result.finally(() => onWritten(key));
      onWritten(key);
      return result;
    };
  }
  return overrides;
}
