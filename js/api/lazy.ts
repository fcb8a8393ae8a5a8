// The parts of the library that are downloaded only when a program first uses them.
import { once } from "../base/once.js";
import { loadFullBuild } from "../core/builds.js";

async function withFullBuild<Feature>(feature: Promise<Feature>): Promise<Feature> {
  const [loaded] = await Promise.all([feature, loadFullBuild()]);
  return loaded;
}

export const loadReading: () => Promise<typeof import("./features/reading.js")> =
  /* @__PURE__ */ once(() => withFullBuild(import("./features/reading.js")));

export const loadWriting: () => Promise<typeof import("./features/writing.js")> =
  /* @__PURE__ */ once(() => withFullBuild(import("./features/writing.js")));

export const loadCopying: () => Promise<typeof import("./features/copying.js")> =
  /* @__PURE__ */ once(() => withFullBuild(import("./features/copying.js")));

export const loadComputing: () => Promise<typeof import("./features/computing.js")> =
  /* @__PURE__ */ once(() => withFullBuild(import("./features/computing.js")));

export const loadMultiscales: () => Promise<typeof import("./features/multiscales.js")> =
  /* @__PURE__ */ once(() => import("./features/multiscales.js"));

export const loadPyramids: () => Promise<typeof import("./features/pyramids.js")> =
  /* @__PURE__ */ once(() => withFullBuild(import("./features/pyramids.js")));
