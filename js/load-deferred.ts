import { once } from "./base/once.js";

export type Deferred = typeof import("./deferred.js");

export const loadDeferred: () => Promise<Deferred> = /* @__PURE__ */ once(
  () => import("./deferred.js"),
);
