// The command line on a private bucket of moto, an emulator of S3, which checks each signature.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { python } from "../../scripts/python.mjs";
import { root } from "../../scripts/shell.mjs";
import { fails, succeeds } from "../support/cli.mjs";

/** It makes a bucket and a role with temporary keys, and from then on checks every request. */
const SERVER = `
import json, sys, boto3
from moto import settings
from moto.server import ThreadedMotoServer
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
session = boto3.Session("setup", "setup", region_name="us-east-1")
s3, iam, sts = (session.client(name, endpoint_url=endpoint) for name in ("s3", "iam", "sts"))
s3.create_bucket(Bucket="private")
statement = {"Effect": "Allow", "Action": "s3:*", "Resource": "*"}
policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
role = iam.create_role(RoleName="writer", AssumeRolePolicyDocument="{}")["Role"]
iam.put_role_policy(RoleName="writer", PolicyName="all", PolicyDocument=policy)
keys = sts.assume_role(RoleArn=role["Arn"], RoleSessionName="test")["Credentials"]
settings.INITIAL_NO_AUTH_ACTION_COUNT = 0
print(json.dumps({
    "AWS_ENDPOINT_URL": endpoint,
    "AWS_ACCESS_KEY_ID": keys["AccessKeyId"],
    "AWS_SECRET_ACCESS_KEY": keys["SecretAccessKey"],
    "AWS_SESSION_TOKEN": keys["SessionToken"],
}), flush=True)
sys.stdin.read()`;
const moto = spawn(python(), ["-c", SERVER], { stdio: ["pipe", "pipe", "ignore"] });
after(() => moto.kill());
const [printed] = await Promise.race([
  once(moto.stdout, "data"),
  once(moto, "exit").then(() => assert.fail("moto did not start")),
]);
const env = JSON.parse(printed);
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
