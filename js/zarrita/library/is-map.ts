/** Whether a store is a `Map`. `instanceof` would miss one from an iframe, or under Jest. */
export function isMap(store: object): store is Map<string, Uint8Array> {
  return Object.prototype.toString.call(store) === "[object Map]";
}
