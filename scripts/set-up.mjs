// Builds, and meanwhile installs every tool that the tests need. Each of the two keeps about one
// core busy, so on a fresh machine this is minutes faster than one after the other.
import { installPackages, runAsync } from "./shell.mjs";
import { installTestTools, SUITES } from "./test-tools.mjs";
import { toolchain } from "./toolchain.mjs";

// Both need these, and must not both try to install them.
toolchain();
installPackages();

const building = runAsync(process.execPath, ["scripts/build.mjs"]);
installTestTools(SUITES);
await building;
