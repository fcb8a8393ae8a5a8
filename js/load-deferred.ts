import { once } from "./engine/once.js";

export type Deferred = typeof import("./deferred.js");

/** One promise for all callers, so that changes start in the order in which they were asked for. */
export const loadDeferred: () => Promise<Deferred> = /* @__PURE__ */ once(() => import("./deferred.js"));
