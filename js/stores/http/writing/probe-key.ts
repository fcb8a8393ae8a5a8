// Names the short-lived objects on which servers are tested.
import { uniqueName } from "../../../base/platform.js";

const PROBE_NAME = ".zarr-wasm.probe-";

/** A new key in the folder of `key`, since the right to write may cover no other. */
export function probeKeyBeside(key: string): string {
  return key.slice(0, key.lastIndexOf("/") + 1) + PROBE_NAME + uniqueName();
}

export function isProbeKey(key: string): boolean {
  return key.includes(`/${PROBE_NAME}`);
}
