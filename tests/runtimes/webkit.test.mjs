import { checkBrowser, launchWebKit } from "./browsers.mjs";

await checkBrowser("WebKit", launchWebKit);
