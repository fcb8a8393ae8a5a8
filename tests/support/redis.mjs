// A real Redis on loopback, until the tests of a file have ended.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { redisPath } from "../../scripts/test-servers.mjs";
import { filesIn, tempFolder } from "./kit.mjs";
import { startServer } from "./local-servers.mjs";

export const REDIS_PASSWORD = "redis-s3cret";

/** Returns its `url`, and `history()`: the text of every command that has changed its data. */
export async function startRedis() {
  const folder = tempFolder();
  const origin = await startServer(redisPath(), (port) => [
    ...["--bind", "127.0.0.1", "--port", port, "--requirepass", REDIS_PASSWORD],
    ...["--dir", folder, "--save", "", "--appendonly", "yes", "--appendfsync", "no"],
  ]);
  const read = (name) => readFileSync(join(folder, name), "latin1");
  return {
    url: origin.replace("http://", `redis://:${REDIS_PASSWORD}@`),
    history: () => filesIn(folder).map(read).join(""),
  };
}
