// The build of the core that maps views and decodes datasets. It is small, and has no codecs.

import { once } from "../base/once.js";
import { compileCore } from "../engine/builds.js";
import { Instance } from "../engine/instance.js";
import type * as Glue from "../generated/views.js";
import glue from "../generated/views-glue.js";

export type Views = Instance<typeof Glue>;

export const loadViews: () => Promise<Views> = /* @__PURE__ */ once(
  async () => new Instance(glue, await compileCore(() => import("../generated/views-wasm.js"))),
);
