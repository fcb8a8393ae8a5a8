// Builds dist/: the wasm, the library, the command line and the viewer.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { installPackages, root } from "./shell.mjs";

installPackages();
// These import packages that may only just have been installed.
const { buildWasm } = await import("./build-wasm.mjs");
const { buildLibrary } = await import("./build-library.mjs");
const { buildCommandLine, buildQueueEntry, buildViewer } = await import("./build-tools.mjs");
const { buildZarritaEntry } = await import("./build-zarrita.mjs");
const { thirdPartyLicences } = await import("./licences.mjs");

await buildWasm();
await buildLibrary();
await buildZarritaEntry();
const notices = thirdPartyLicences();
writeFileSync(join(root, "dist/THIRD-PARTY-LICENSES.txt"), notices);
await buildQueueEntry();
await buildCommandLine();
await buildViewer(notices);
