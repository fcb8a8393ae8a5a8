import { applySettings, type Configuration } from "../base/settings.js";
import { pool } from "../runtime/pool.js";

/**
 * Changes the settings that are given, for the whole program. `workers: undefined` restores the
 * default.
 *
 * @example
 * zarr.configure({ workers: 0, concurrency: 8 });
 */
export function configure(configuration: Configuration = {}): void {
  applySettings(configuration);
  pool.applySettings();
}
