// Builds `zarr-wasm/bullmq`. It takes the library from dist/, and its peers from the user.
import { build } from "esbuild";
import { root } from "./shell.mjs";

export const QUEUE_PEERS = ["bullmq", "ioredis"];

export async function buildQueueEntry() {
  await build({
    absWorkingDir: root,
    entryPoints: ["js/bullmq/index.ts"],
    outfile: "dist/bullmq.js",
    bundle: true,
    format: "esm",
    platform: "node",
    external: QUEUE_PEERS,
    plugins: [
      {
        name: "library",
        setup: ({ onResolve }) =>
          onResolve({ filter: /^\.\.\/api\/index\.js$/ }, () => ({
            path: "./node/index.js",
            external: true,
          })),
      },
    ],
  });
}
