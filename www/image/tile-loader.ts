import type { NumericField } from "../data/fields.js";
import { type Plane, readTile, type Tile, type TileRegion } from "./tile.js";

const MAX_CONCURRENT_LOADS = 8;
const MAX_CACHED_SAMPLES = 16e6;

interface TileRequest {
  plane: Plane;
  region: TileRegion;
}

/** Tells a tile from all others of the same field on the same pair of axes. */
function tileKey({ viewed, axes, position }: Plane, { level, start, step }: TileRegion): string {
  const otherPositions = position.filter((_, axis) => !axes.includes(axis));
  return [otherPositions, viewed.levels.indexOf(level), start, step].join(" ");
}

/**
 * Loads the tiles that are wanted, cancels those that no longer are, and keeps recent ones. It
 * serves one field on one pair of axes, and sends a "change" event when a tile arrives or fails.
 */
export class TileLoader extends EventTarget {
  readonly #field: NumericField;
  // These maps are all by `tileKey`.
  #wanted = new Map<string, TileRequest>();
  /** The least recently wanted comes first. */
  readonly #cache = new Map<string, Tile>();
  readonly #loading = new Map<string, AbortController>();
  readonly #errors = new Map<string, unknown>();
  /** The tiles of the last picture that was complete, which stand in while the next one loads. */
  #lastPicture: Tile[] = [];

  constructor(field: NumericField) {
    super();
    this.#field = field;
  }

  /** Whether any wanted tile is still to come. */
  get isLoading(): boolean {
    return this.#loading.size > 0;
  }

  /** The first failure among the wanted tiles, if there is one. */
  get error(): unknown {
    return this.#errors.values().next().value;
  }

  /** The wanted tiles that have arrived. */
  get loadedTiles(): Tile[] {
    const tiles = Array.from(this.#wanted.keys(), (key) => this.#cache.get(key));
    return tiles.filter((tile) => tile !== undefined);
  }

  /** The tiles in the order of drawing. While some are missing, the last picture lies beneath. */
  get tilesToDraw(): Tile[] {
    const loaded = this.loadedTiles;
    if (!this.isLoading) return loaded;
    const standIns = this.#lastPicture.filter((tile) => !loaded.includes(tile));
    return [...standIns, ...loaded];
  }

  /** Replaces the wanted tiles. They are loaded in the order given. */
  request(plane: Plane, regions: TileRegion[]): void {
    const wanted = new Map<string, TileRequest>();
    for (const region of regions) wanted.set(tileKey(plane, region), { plane, region });
    this.#setWanted(wanted);
  }

  /** Cancels all loading. */
  stop(): void {
    this.#setWanted(new Map());
  }

  #setWanted(wanted: Map<string, TileRequest>): void {
    this.#wanted = wanted;
    for (const [key, controller] of this.#loading) {
      if (wanted.has(key)) continue;
      this.#loading.delete(key);
      controller.abort();
    }
    // A tile that failed is tried again when it next comes into view.
    for (const key of this.#errors.keys()) {
      if (!wanted.has(key)) this.#errors.delete(key);
    }
    for (const key of wanted.keys()) this.#markRecent(key);
    this.#startLoads();
  }

  #markRecent(key: string): void {
    const tile = this.#cache.get(key);
    if (!tile) return;
    this.#cache.delete(key);
    this.#cache.set(key, tile);
  }

  #startLoads(): void {
    for (const [key, request] of this.#wanted) {
      if (this.#loading.size >= MAX_CONCURRENT_LOADS) break;
      const wasStarted = this.#cache.has(key) || this.#loading.has(key) || this.#errors.has(key);
      if (!wasStarted) void this.#load(key, request);
    }
    if (!this.isLoading) this.#lastPicture = this.loadedTiles;
  }

  async #load(key: string, { plane, region }: TileRequest): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    this.#loading.set(key, controller);
    try {
      const tile = await readTile(plane, region, this.#field, signal);
      if (signal.aborted) return;
      this.#cache.set(key, tile);
      this.#trimCache();
    } catch (error) {
      if (signal.aborted) return;
      this.#errors.set(key, error);
    }
    this.#loading.delete(key);
    this.#startLoads();
    this.dispatchEvent(new Event("change"));
  }

  #trimCache(): void {
    let sampleCount = 0;
    for (const tile of this.#cache.values()) sampleCount += tile.values.length;
    for (const [key, tile] of this.#cache) {
      if (sampleCount <= MAX_CACHED_SAMPLES) break;
      if (this.#wanted.has(key)) continue;
      this.#cache.delete(key);
      sampleCount -= tile.values.length;
    }
  }
}
