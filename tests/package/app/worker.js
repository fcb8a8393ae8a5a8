import { exercise } from "./exercise.js";

exercise(Worker).then(postMessage, (error) => postMessage(String(error)));
