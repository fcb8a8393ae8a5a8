import type { LazySteps } from "../dataset/lazy-steps.js";
import { loadCopying, loadReading } from "./lazy.js";

export const LAZY_STEPS: LazySteps = {
  inMemory: async (...args) => (await loadCopying()).inMemory(...args),
  convertedArray: async (...args) => (await loadCopying()).convertedArray(...args),
  describeDifference: async (...args) => (await loadReading()).describeDifference(...args),
};
