// A Cloudflare Worker. Each request is a command.
import { perform } from "./perform.mjs";

export default {
  async fetch(request) {
    return Response.json(await perform(await request.json()));
  },
};
