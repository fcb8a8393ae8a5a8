// A long-lived process that answers each line of JSON on its input with a line on its output.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/**
 * Starts the process. `ask` sends it a request and gives the line that it answers, and `stop`
 * closes its input, which ends it.
 * @param {string} program
 * @param {string[]} args
 */
export function startChild(program, args) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    /**
     * @param {unknown} request
     * @returns {Promise<string>}
     */
    async ask(request) {
      const text = JSON.stringify(request);
      child.stdin.write(`${text}\n`);
      const { done, value } = await lines.next();
      if (done) throw new Error(`${program} ${args.join(" ")} ended without answering ${text}`);
      return value;
    },
    stop: () => child.stdin.end(),
  };
}
