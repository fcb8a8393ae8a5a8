import { type Plane, planeKey, readTile, type Tile, type TileRegion } from "./tile.js";
import { splitByChunk } from "./tiling.js";

const MAX_CONCURRENT_LOADS = 8;
/** A reduction reads many chunks for each tile, and already uses every worker. */
const MAX_CONCURRENT_REDUCTIONS = 2;
const MAX_CACHED_SAMPLES = 32e6;

interface TileRequest {
  plane: Plane;
  region: TileRegion;
}

interface Load {
  controller: AbortController;
  /** How much of it is done, from 0 to 1. */
  share: number;
}

/** A chunk that could not be read. */
export interface TileFailure {
  region: TileRegion;
  error: unknown;
}

/** Tells a tile from all others of the same values on the same pair of axes. */
function tileKey({ plane, region }: TileRequest): string {
  const { level, start, extent, step } = region;
  return [planeKey(plane), plane.levels.indexOf(level), start, extent, step].join(" ");
}

function sampleCountOf({ layers }: Tile): number {
  return layers.length * (layers[0]?.numbers.length ?? 0);
}

/**
 * Loads the tiles that are wanted, cancels those that no longer are, and keeps recent ones. It
 * serves one array's values on one pair of axes, and sends a "change" event when anything happens.
 */
export class TileLoader extends EventTarget {
  /** It grows whenever there is something else to draw. */
  version = 0;
  #requests: TileRequest[] = [];
  // These are all by `tileKey`.
  #wanted = new Map<string, TileRequest>();
  /** The least recently wanted comes first. */
  readonly #cache = new Map<string, Tile>();
  readonly #loading = new Map<string, Load>();
  readonly #failures = new Map<string, TileFailure>();
  /** Tiles that failed, and are loaded chunk by chunk, so that their good chunks still show. */
  readonly #split = new Set<string>();
  #lastPicture: Tile[] = [];
  #isChangeAnnounced = false;

  /** Whether any wanted tile is still to come. */
  get isLoading(): boolean {
    return this.#loading.size > 0;
  }

  /** The share of the wanted tiles that is done. */
  get progress(): number {
    let done = this.loadedTiles.length + this.#failures.size;
    for (const { share } of this.#loading.values()) done += share;
    return done / (this.#wanted.size || 1);
  }

  get failures(): TileFailure[] {
    return [...this.#failures.values()];
  }

  /** The wanted tiles that have arrived. */
  get loadedTiles(): Tile[] {
    const tiles = Array.from(this.#wanted.keys(), (key) => this.#cache.get(key));
    return tiles.filter((tile) => tile !== undefined);
  }

  /** While tiles are missing, those of the last whole picture, which may be of another plane. */
  get standIns(): Tile[] {
    if (!this.isLoading) return [];
    const loaded = new Set(this.loadedTiles);
    return this.#lastPicture.filter((tile) => !loaded.has(tile));
  }

  /** Replaces the wanted tiles. They are loaded in the order given. */
  request(plane: Plane, regions: TileRegion[]): void {
    this.#requests = regions.map((region) => ({ plane, region }));
    this.#update();
  }

  /** Cancels all loading. */
  stop(): void {
    this.#requests = [];
    this.#update();
  }

  /** Tries the tiles that failed again. */
  retry(): void {
    this.#failures.clear();
    this.#update();
    this.#announceChange();
  }

  /** Loads tiles that will be wanted next. One that fails is reported once it is wanted. */
  async preload(plane: Plane, regions: TileRegion[], signal: AbortSignal): Promise<void> {
    const loadAhead = async (region: TileRegion): Promise<void> => {
      const key = tileKey({ plane, region });
      if (!this.#cache.has(key)) this.#cache.set(key, await readTile(plane, region, { signal }));
    };
    await Promise.allSettled(regions.map(loadAhead));
    this.#trimCache();
  }

  #partsOf(request: TileRequest): TileRequest[] {
    if (!this.#split.has(tileKey(request))) return [request];
    const { plane } = request;
    return splitByChunk(plane, request.region).map((region) => ({ plane, region }));
  }

  #update(): void {
    const parts = this.#requests.flatMap((request) => this.#partsOf(request));
    const wanted = new Map(parts.map((part) => [tileKey(part), part]));
    this.#wanted = wanted;
    for (const [key, { controller }] of this.#loading) {
      if (wanted.has(key)) continue;
      this.#loading.delete(key);
      controller.abort();
    }
    // A tile that failed is tried again when it next comes into view.
    for (const key of this.#failures.keys()) {
      if (!wanted.has(key)) this.#failures.delete(key);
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
      const isReduced = request.plane.reductions.some(Boolean);
      const maxLoads = isReduced ? MAX_CONCURRENT_REDUCTIONS : MAX_CONCURRENT_LOADS;
      if (this.#loading.size >= maxLoads) break;
      const wasStarted = this.#cache.has(key) || this.#loading.has(key) || this.#failures.has(key);
      if (!wasStarted) void this.#load(key, request);
    }
    if (!this.isLoading) this.#lastPicture = this.loadedTiles;
    this.version++;
  }

  async #load(key: string, { plane, region }: TileRequest): Promise<void> {
    const load: Load = { controller: new AbortController(), share: 0 };
    const { signal } = load.controller;
    this.#loading.set(key, load);
    const onProgress = ({ done, total }: { done: number; total: number }): void => {
      load.share = done / (total || 1);
      if (plane.reductions.some(Boolean)) this.#announceChange();
    };
    try {
      // Each read starts in a task of its own, since making many requests holds up the page.
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
      const tile = await readTile(plane, region, { signal, onProgress });
      if (signal.aborted) return;
      this.#cache.set(key, tile);
      this.#trimCache();
    } catch (error) {
      if (signal.aborted) return;
      if (splitByChunk(plane, region).length > 1) this.#split.add(key);
      else this.#failures.set(key, { region, error });
    }
    this.#loading.delete(key);
    this.#update();
    this.#announceChange();
  }

  /** Drawing gets a task of its own, apart from the one that has just taken in several tiles. */
  #announceChange(): void {
    if (this.#isChangeAnnounced) return;
    this.#isChangeAnnounced = true;
    setTimeout(() => {
      this.#isChangeAnnounced = false;
      this.dispatchEvent(new Event("change"));
    });
  }

  #trimCache(): void {
    let sampleCount = 0;
    for (const tile of this.#cache.values()) sampleCount += sampleCountOf(tile);
    for (const [key, tile] of this.#cache) {
      if (sampleCount <= MAX_CACHED_SAMPLES) break;
      if (this.#wanted.has(key)) continue;
      this.#cache.delete(key);
      sampleCount -= sampleCountOf(tile);
    }
  }
}
