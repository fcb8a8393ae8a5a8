import { NEWEST_NODE, nodePath } from "../../scripts/runtimes.mjs";
import { root } from "../../scripts/shell.mjs";
import { checkProgram, checkSandbox } from "./programs.mjs";

await checkProgram(`Node ${NEWEST_NODE}`, nodePath(NEWEST_NODE));
checkSandbox(`Node ${NEWEST_NODE} with --permission`, nodePath(NEWEST_NODE), (store) => [
  "--permission",
  `--allow-fs-read=${root}`,
  `--allow-fs-read=${store}`,
  `--allow-fs-write=${store}`,
]);
