// Resident memory, measured in a process that does nothing else.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** On Linux, `maxRSS` starts from the size of the parent process. */
export function peakResident() {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS) * 1024;
}

/**
 * Calls an exported function in a fresh Node, with no flags.
 * @param {string} module Its URL.
 * @param {string} name
 * @param {unknown[]} args
 * @returns {{ seconds: number, peak: number, growth: number, result: any }}
 */
export function measureAlone(module, name, ...args) {
  const call = JSON.stringify([module, name, args]);
  return JSON.parse(
    execFileSync(process.execPath, [fileURLToPath(import.meta.url), call], { encoding: "utf8" }),
  );
}

/** @param {string} call */
async function measure(call) {
  const [module, name, args] = JSON.parse(call);
  const run = (await import(module))[name];
  const [before, start] = [process.memoryUsage.rss(), performance.now()];
  const result = await run(...args);
  const [seconds, peak] = [(performance.now() - start) / 1000, peakResident()];
  console.log(JSON.stringify({ seconds, peak, growth: peak - before, result }));
}

// Not awaited, since the module that it imports imports this one.
if (process.argv[1] === fileURLToPath(import.meta.url)) void measure(process.argv[2]);
