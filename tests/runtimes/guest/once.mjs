// Runs the one command that is its last argument, and prints the answer.
import { perform } from "./perform.mjs";

console.log(JSON.stringify(await perform(JSON.parse(process.argv.at(-1)))));
