import { builtin } from "../base/platform.js";

/** Whether an address names something on this machine's disk. */
export function isPath(address: string): boolean {
  if (/^file:/i.test(address)) return true;
  const hasFileSystem = builtin("fs") !== undefined;
  const hasScheme = /^[a-z][\w+.-]+:\/\//i.test(address);
  return hasFileSystem && !hasScheme;
}
