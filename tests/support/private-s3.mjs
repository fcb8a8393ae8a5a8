// moto, an emulator of S3, on loopback with a bucket named `private`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { python } from "../../scripts/python.mjs";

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

/** Returns the `AWS_*` variables that give access to it, until the tests of a file have ended. */
export async function startPrivateS3() {
  const moto = spawn(python(), ["-c", SERVER], { stdio: ["pipe", "pipe", "ignore"] });
  after(() => moto.kill());
  const [printed] = await Promise.race([
    once(moto.stdout, "data"),
    once(moto, "exit").then(() => assert.fail("moto did not start")),
  ]);
  return JSON.parse(printed);
}
