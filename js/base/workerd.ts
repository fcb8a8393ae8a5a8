/**
 * Whether this is the entry for Cloudflare Workers, in which the build makes it true.
 *
 * One instance of the library serves many requests there. A timer, a signal or a fetch belongs to
 * the request that made it, and a request may be dropped at any `await`, without running its
 * `finally` blocks. So no request may wait for what another has begun. There are no threads either.
 */
export const IS_WORKERD: boolean = false;
