// How the values that show are spread, for automatic ranges and for histograms.
import type { Numbers } from "../data/values.js";
import type { ValueRange } from "../numbers.js";

export interface Distribution {
  /** Finite values from all over the picture, from the very least to the very greatest. */
  sample: Float64Array;
  /** The range that shows them well. */
  automatic: ValueRange;
}

const SAMPLE_SIZE = 5000;
/** This share of the values at each end may be outliers. */
const OUTLIER_SHARE = 0.005;
/** Among fewer values than this, none counts as an outlier. */
const MIN_COUNT_FOR_OUTLIERS = 16;
/** A value is an outlier if it lies further beyond the others than this share of their span. */
const OUTLIER_DISTANCE = 0.5;
/** Multiples of it spread evenly over any grid, where a fixed stride might follow one column. */
const GOLDEN_RATIO = 0.618_033_988_749_895;

/** Most tiles stay from one picture to the next. */
const rangesByPart = new WeakMap<Numbers, ValueRange>();

function sampleOf(parts: Numbers[], { low, high }: ValueRange): Float64Array {
  const total = parts.reduce((sum, { length }) => sum + length, 0);
  const stride = Math.max(Math.floor(total / SAMPLE_SIZE), 1);
  const sample = stride > 1 ? [low, high] : [];
  for (const part of parts) {
    for (let count = 0; count * stride < part.length; count++) {
      const jitter = Math.floor(((count * GOLDEN_RATIO) % 1) * stride);
      const value = part[count * stride + jitter];
      if (Number.isFinite(value)) sample.push(value);
    }
  }
  return Float64Array.from(sample).sort();
}

/** The range of the finite values. If there are none, `low` is above `high`. */
function finiteRange(part: Numbers): ValueRange {
  const known = rangesByPart.get(part);
  if (known) return known;
  let low = Infinity;
  let high = -Infinity;
  for (let index = 0; index < part.length; index++) {
    const value = part[index];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  rangesByPart.set(part, { low, high });
  return { low, high };
}

/** From the least value to the greatest, but only as far as a quantile where there are outliers. */
function withoutOutliers(sample: Float64Array): ValueRange {
  const last = sample.length - 1;
  const cut = sample.length < MIN_COUNT_FOR_OUTLIERS ? 0 : Math.ceil(OUTLIER_SHARE * sample.length);
  const inner = { low: sample[cut], high: sample[last - cut] };
  const reach = OUTLIER_DISTANCE * (inner.high - inner.low);
  return {
    low: inner.low - sample[0] > reach ? inner.low : sample[0],
    high: sample[last] - inner.high > reach ? inner.high : sample[last],
  };
}

/** Undefined if no value is finite. */
export function distributionOf(parts: Numbers[]): Distribution | undefined {
  const ranges = parts.map(finiteRange);
  const low = Math.min(...ranges.map((range) => range.low));
  const high = Math.max(...ranges.map((range) => range.high));
  if (low > high) return undefined;
  const sample = sampleOf(parts, { low, high });
  const usual = withoutOutliers(sample);
  // If nearly all values are the same, the few others are the picture.
  return { sample, automatic: usual.low < usual.high ? usual : { low, high } };
}

/** How many values lie in each of `count` even bins. Those outside count towards the end bins. */
export function histogramOf(
  sample: Float64Array,
  { low, high }: ValueRange,
  count: number,
): number[] {
  const bins = new Array<number>(count).fill(0);
  const binsPerUnit = count / (high - low || 1);
  for (const value of sample) {
    bins[Math.max(Math.min(Math.floor((value - low) * binsPerUnit), count - 1), 0)]++;
  }
  return bins;
}
