// The demo's labelled dataset: monthly temperature and rainfall on an invented planet. The numbers
// in the formulas are chosen only to look plausible.
import * as zarr from "zarr-wasm";
import {
  FAST_COMPRESSOR,
  type NoiseOptions,
  SYNTHETIC_ATTRS,
  smoothNoise,
  tabulate,
} from "./synthetic.js";

const MONTHS = 36;
const ROWS = 180;
const COLUMNS = 360;
const CELLS = ROWS * COLUMNS;
/** Cells that are higher than this are land, and have no sea temperature. */
const SEA_LEVEL = 0.33;

/** Noise for each cell of the map, with features `featureSize` degrees across. */
function noiseMap(featureSize: number, noise: NoiseOptions): Float64Array {
  return tabulate(CELLS, (cell) =>
    smoothNoise((cell % COLUMNS) / featureSize, cell / COLUMNS / featureSize, noise),
  );
}

function simulate(latitudes: Float64Array): { temperature: Float32Array; rainfall: Float32Array } {
  const elevation = noiseMap(55, { seed: 40, octaves: 5 });
  const eddies = noiseMap(24, { seed: 10, octaves: 3 });
  const drift = noiseMap(30, { seed: 20, octaves: 3 });
  const temperature = new Float32Array(MONTHS * CELLS);
  const rainfall = new Float32Array(MONTHS * CELLS);
  for (let month = 0; month < MONTHS; month++) {
    const season = Math.cos(((month - 7) * Math.PI) / 6);
    // The weather turns slowly from one pattern into the other.
    const eddyWeight = Math.cos(month * 0.45);
    const driftWeight = Math.sin(month * 0.45);
    for (let cell = 0; cell < CELLS; cell++) {
      const weather = eddies[cell] * eddyWeight + drift[cell] * driftWeight;
      const shiftedLatitude = latitudes[Math.floor(cell / COLUMNS)] + 9 * weather;
      const warmth = Math.exp(-(((shiftedLatitude - 9 * season) / 47) ** 2));
      const isLand = elevation[cell] > SEA_LEVEL;
      const tropicalRain = 11 * (warmth * warmth * warmth) ** 2 * (1.3 + 0.6 * weather);
      const stormRain = 1.5 * Math.max(weather + 0.4, 0);
      const index = month * CELLS + cell;
      temperature[index] = isLand ? Number.NaN : 31 * warmth - 2 + month / 40;
      rainfall[index] = tropicalRain + stormRain;
    }
  }
  return { temperature, rainfall };
}

/** Writes the dataset, packed into 16-bit integers as the CF conventions describe. */
export async function writeClimate(store: zarr.Store, path: string): Promise<void> {
  const latitudes = tabulate(ROWS, (row) => row - 89.5);
  const longitudes = tabulate(COLUMNS, (column) => column - 179.5);
  const { temperature, rainfall } = simulate(latitudes);
  const dims = ["time", "lat", "lon"];
  const dataset = zarr.dataset({
    variables: {
      temperature: {
        dims,
        data: temperature,
        attrs: { long_name: "Sea surface temperature of an invented planet", units: "°C" },
      },
      rainfall: { dims, data: rainfall, attrs: { long_name: "Mean rainfall", units: "mm/day" } },
    },
    coords: {
      time: Array.from({ length: MONTHS }, (_, month) => new Date(Date.UTC(2021, month, 15))),
      lat: { dims: ["lat"], data: latitudes, attrs: { units: "degrees_north" } },
      lon: { dims: ["lon"], data: longitudes, attrs: { units: "degrees_east" } },
    },
    attrs: SYNTHETIC_ATTRS,
  });
  const packed = {
    dtype: "int16",
    scaleFactor: 0.01,
    fillValue: -32768,
    chunks: [6, 90, 90],
    compressor: FAST_COMPRESSOR,
  };
  const time = { units: "days since 2021-01-01", dtype: "int32" };
  await dataset.save(store, { path, encoding: { temperature: packed, rainfall: packed, time } });
}
