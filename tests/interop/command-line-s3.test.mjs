// The command line on a private bucket of moto, an emulator of S3, which checks each signature.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { fails, succeeds } from "../support/cli.mjs";
import { startPrivateS3 } from "../support/private-s3.mjs";

const env = await startPrivateS3();
const WEATHER = join(root, "examples/weather.zarr");

test("a private bucket is written and read with the keys in the environment, and only so", async () => {
  const address = "s3://private/my data/weather.zarr";
  await succeeds(["copy", WEATHER, address, "--format", "2"], { env });
  await succeeds(["consolidate", address], { env });
  assert.match(await succeeds(["diff", WEATHER, address], { env }), /no difference/);

  const wrongKey = { ...env, AWS_SECRET_ACCESS_KEY: "wrong-key" };
  await fails(1, /SignatureDoesNotMatch/, ["info", address], { env: wrongKey });
  const unsigned = { AWS_ENDPOINT_URL: env.AWS_ENDPOINT_URL };
  await fails(1, /answered (403|500)/, ["info", address], { env: unsigned });
});
