import { applySettings, type Configuration } from "../base/settings.js";
import { pool } from "../runtime/pool.js";

/**
 * Changes the library's settings for the whole program. Settings that are left out stay as they
 * are. Pass `workers: undefined` to restore the default number of workers.
 *
 * @example
 * zarr.configure({ workers: 0, concurrency: 8 });
 */
export function configure(configuration: Configuration = {}): void {
  applySettings(configuration);
  pool.applySettings();
}
