// `zarr-wasm view` serves the viewer until the process is told to stop.
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, resolve } from "node:path";
import { open } from "../api/index.js";
import { HEADER_OPTIONS, openSource } from "./access.js";
import { type Command, EXIT, type OptionLists, type OptionValues, UsageError } from "./command.js";
import { createViewerServer, type Served } from "./server.js";
import { formatAddress } from "./text.js";

const HOST = "127.0.0.1";
const DEFAULT_PORT = 8642;
const ANY_FREE_PORT = 0;
const MAX_PORT = 65_535;

function parsePort(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text);
  throw new UsageError(`--port takes a number, not "${text}"`);
}

/** Starts listening, and returns the port. Only a port that the user did not choose may change. */
async function listen(server: Server, chosenPort: number | undefined): Promise<number> {
  try {
    await once(server.listen(chosenPort ?? DEFAULT_PORT, HOST), "listening");
  } catch (error) {
    if (chosenPort !== undefined) throw error;
    await once(server.listen(ANY_FREE_PORT, HOST), "listening");
  }
  return (server.address() as AddressInfo).port;
}

/** Its name leaves out a URL's query, which may be a secret, and the name of a metadata file. */
async function openServed(
  source: string,
  options: OptionValues,
  lists: OptionLists,
): Promise<Served> {
  const { store } = await open(await openSource(source, options, lists));
  const path = source.includes("://") ? source.replace(/[?#].*/, "") : resolve(source);
  return { store, name: basename(path.replace(/[/\\](zarr\.json|\.z\w+)$/, "")) };
}

/** The `view` command. Without a source, the viewer shows its demo. */
export const view: Command = {
  summary: "Serve the viewer and the store, read-only, to this machine alone",
  operands: ["[SOURCE]"],
  options: {
    port: {
      valueName: "NUMBER",
      help: `${DEFAULT_PORT} by default, or any free one if that is taken`,
    },
    ...HEADER_OPTIONS,
  },
  async run([source], options, lists) {
    const chosenPort = parsePort(options.port);
    const served = source === undefined ? undefined : await openServed(source, options, lists);
    const server = createViewerServer(served);
    const port = await listen(server, chosenPort);
    const url = `http://${HOST}:${port}/${served ? "#src=served" : ""}`;
    console.log(`Viewing ${formatAddress(source ?? "the demo")} at ${url}\nPress Ctrl-C to stop.`);
    await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    server.close();
    server.closeAllConnections();
    return EXIT.success;
  },
};
