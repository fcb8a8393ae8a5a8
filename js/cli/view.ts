import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { open } from "../index.js";
import { type Command, UsageError } from "./command.js";
import { viewerServer } from "./server.js";
import { oneLine } from "./text.js";

const USUAL_PORT = 8642;

export const view: Command = {
  summary: "Serve the viewer and the store, read-only, to this machine alone",
  operands: ["[SOURCE]"],
  options: {
    port: { value: "NUMBER", help: `${USUAL_PORT} by default, or any free one if that is taken` },
  },
  async run([source], { port }) {
    if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
      throw new UsageError(`--port takes a number, not "${port}"`);
    const server = viewerServer(source === undefined ? undefined : (await open(source)).store);
    const listen = (number: number): Promise<unknown> =>
      once(server.listen(number, "127.0.0.1"), "listening");
    await listen(Number(port ?? USUAL_PORT)).catch((error) =>
      port === undefined ? listen(0) : Promise.reject(error),
    );
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${source === undefined ? "" : "#src=served"}`;
    console.log(`Viewing ${oneLine(source ?? "the demo")} at ${url}\nPress Ctrl-C to stop.`);
    await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    server.close().closeAllConnections();
    return 0;
  },
};
