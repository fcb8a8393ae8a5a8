import { describeError } from "../../corpus/check.mjs";
import * as scenarios from "./scenarios.mjs";

/** Runs the scenario that a command names. The answer has its `result`, or its `failure`. */
export async function perform({ scenario, args }) {
  try {
    // biome-ignore lint/performance/noDynamicNamespaceImportAccess: a test chooses by name.
    return { result: await scenarios[scenario](...args) };
  } catch (error) {
    return { failure: describeError(error) };
  }
}
