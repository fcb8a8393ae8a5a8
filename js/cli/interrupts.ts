// What happens when the process is told to stop.
import { EXIT } from "./command.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** For a command that has nothing to clean up: it exits at once. */
export function exitOnInterrupt(): void {
  for (const name of STOP_SIGNALS) process.once(name, () => process.exit(EXIT.interrupted));
}

/** A signal that the first interrupt aborts. A second one does not wait for the work to stop. */
export function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    controller.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);
  return controller.signal;
}
