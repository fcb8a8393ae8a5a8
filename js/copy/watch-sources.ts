import { forEachConcurrent } from "../base/concurrent.js";
import { hasCode } from "../base/errors.js";
import type { Source } from "../model/compile.js";
import { storedArraysOf } from "../ops/computation.js";
import { watchArray } from "../ops/source-check.js";

/** Runs `read`, and fails with NOT_FOUND if any of the arrays has not stayed what it was. */
export async function whileUnchanged(
  sources: readonly Source[],
  signal: AbortSignal | undefined,
  read: () => Promise<void>,
): Promise<void> {
  const checks: (() => Promise<void>)[] = [];
  await forEachConcurrent(new Set(storedArraysOf(sources)), { signal }, async (node) => {
    checks.push(await watchArray(node, signal));
  });
  const checkAll = (): Promise<void> => forEachConcurrent(checks, { signal }, (check) => check());
  try {
    await read();
  } catch (error) {
    // The chunks of another array look corrupt, and that is not the cause to report.
    if (hasCode(error, "CORRUPT_CHUNK", "INVALID_SELECTION", "INVALID_VALUE")) await checkAll();
    throw error;
  }
  await checkAll();
}
