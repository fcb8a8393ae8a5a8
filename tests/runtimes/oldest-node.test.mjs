import { nodePath, OLDEST_NODE } from "../../scripts/runtimes.mjs";
import { checkProgram } from "./programs.mjs";

await checkProgram(`Node ${OLDEST_NODE}`, nodePath(OLDEST_NODE));
