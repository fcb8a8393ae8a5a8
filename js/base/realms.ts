// Recognises the platform's own classes. `instanceof` does not, if the value comes from another
// realm: an iframe, a `vm` context, or Node itself as seen from a test under Jest or jsdom.

interface PlatformClasses {
  ArrayBuffer: ArrayBuffer;
  Blob: Blob;
  Date: Date;
  Error: Error;
  File: File;
  Map: Map<unknown, unknown>;
  Object: Record<string, unknown>;
  Uint8Array: Uint8Array;
  URL: URL;
}

/** Whether a value of any realm is of this class. Node's `Buffer` counts as a `Uint8Array`. */
export function isA<Name extends keyof PlatformClasses>(
  value: unknown,
  name: Name,
): value is PlatformClasses[Name] {
  return Object.prototype.toString.call(value) === `[object ${name}]`;
}
