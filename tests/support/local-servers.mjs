// Runs other people's servers on loopback, until the tests of a file have ended.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { after } from "node:test";
import { freePort } from "../../scripts/test-servers.mjs";
import { pause } from "./kit.mjs";

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Starts `program` with the arguments that `argsFor(port)` gives, and returns its origin. */
export async function startServer(program, argsFor, options = {}) {
  const port = await freePort();
  const server = spawn(program, argsFor(port), { stdio: ["ignore", "ignore", "pipe"], ...options });
  let errors = "";
  server.stderr.on("data", (text) => {
    errors += text;
  });
  await once(server, "spawn");
  after(() => server.kill());
  // A file that fails while it loads runs no hooks.
  process.on("exit", () => server.kill());
  while (!(await isListening(port))) {
    if (server.exitCode !== null || server.signalCode !== null) {
      throw new Error(`${program} did not start: ${errors}`);
    }
    await pause(50);
  }
  return `http://127.0.0.1:${port}`;
}
