import { hasCode } from "../../base/errors.js";

/** Whether Deno or `node --permission` has refused a call, as for a folder above the store. */
export function isDeniedBySandbox(error: unknown): boolean {
  return (error as Error).name === "NotCapable" || hasCode(error, "ERR_ACCESS_DENIED");
}
