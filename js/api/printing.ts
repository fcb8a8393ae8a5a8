// How `console.log` shows a handle in Node, which otherwise leaves out every getter.

/** The key of the method that Node calls to print an object. */
export const INSPECT: unique symbol = /* @__PURE__ */ Symbol.for("nodejs.util.inspect.custom");

/** What Node passes to that method. `depth` is how many more levels to show, or null for all. */
export type InspectArguments = [
  depth: number | null,
  options: object,
  inspect: (value: unknown, options: object) => string,
];

/** The handle's class name and these of its properties, as Node prints any other object. */
export function printed<Handle extends object>(
  handle: Handle,
  names: readonly (keyof Handle)[],
  [depth, options, inspect]: InspectArguments,
): string {
  const className = handle.constructor.name;
  if (depth !== null && depth < 0) return `[${className}]`;
  const properties = Object.fromEntries(names.map((name) => [name, handle[name]]));
  return `${className} ${inspect(properties, { ...options, depth })}`;
}
