import { checkBrowser, launchFirefox } from "./browsers.mjs";

await checkBrowser("Firefox", launchFirefox);
