import { toolPath } from "../../scripts/runtimes.mjs";
import { checkProgram } from "./programs.mjs";

await checkProgram("Bun", toolPath("bun"), () => ["--no-install"]);
