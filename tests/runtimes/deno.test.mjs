import { toolPath } from "../../scripts/runtimes.mjs";
import { checkProgram, checkSandbox } from "./programs.mjs";

function optionsFor(folder) {
  const permissions = [`--allow-read=${folder}`, `--allow-write=${folder}`];
  return ["run", "--cached-only", "--no-lock", ...permissions];
}

await checkProgram("Deno", toolPath("deno"), (folder) => [
  ...optionsFor(folder),
  "--allow-net=127.0.0.1",
  "--allow-env=TMPDIR",
]);
checkSandbox("Deno", toolPath("deno"), optionsFor);
