// Runs as a page or as a program. It asks the test's server for one command after another, and
// each request carries the answer to the last. So no browser needs a driver.
import { perform } from "./perform.mjs";

const origin = globalThis.process?.argv.at(-1) ?? location.origin;
const url = `${origin}/commands?guest=${Math.random()}`;

let answer = {};
for (;;) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(answer) });
  answer = response.status === 204 ? {} : await perform(await response.json());
}
