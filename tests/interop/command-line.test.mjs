// What the command line prints and writes, with xarray and zarr-python as the judges.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { python } from "../../scripts/python.mjs";
import { root } from "../../scripts/shell.mjs";
import { fails, runCli, succeeds } from "../support/cli.mjs";
import { tempFolder } from "../support/kit.mjs";

const cwd = tempFolder();
const judge = spawn(python(), [join(root, "tests/interop/command_line.py"), cwd], {
  stdio: ["pipe", "pipe", "inherit"],
});
const verdicts = createInterface(judge.stdout)[Symbol.asyncIterator]();
after(() => judge.stdin.end());

/** Runs lines of Python in the judge, and fails if they do. */
async function inPython(...lines) {
  judge.stdin.write(`${JSON.stringify(lines.join("\n"))}\n`);
  const { value } = await verdicts.next();
  assert.equal(JSON.parse(value), null);
}
before(() => inPython("pass"));

/** The command is split at its spaces. Further arguments are passed as they are. */
const cli = (command, ...rest) => succeeds([...command.split(" "), ...rest], { cwd });
const json = async (command) => JSON.parse(await cli(`${command} --json`));
const quoted = JSON.stringify;

async function differences(command) {
  const { code, out, err } = await runCli(["diff", "--quiet", ...command.split(" ")], { cwd });
  assert.deepEqual([code, err], [1, ""], out);
  return out.split("\n").slice(0, -2);
}

test("get prints the rows that xarray selects", async () => {
  for (const [command, expected] of [
    ["v3.zarr --csv", "source"],
    [
      "v2.zarr --json --sel time=2020-01 --isel level=0",
      "source.sel(time='2020-01').isel(level=0)",
    ],
    [
      "v3.zarr --csv --sel time=2020-01-30T12:00..2020-02-01T00:00:00 --sel lat=49:46",
      "source.sel(time=slice('2020-01-30T12', '2020-02-01T00'), lat=slice(49, 46))",
    ],
    [
      "v2.zarr --csv --sel time=2020-01-30T12:00:2020-02-01,level=500,850",
      "source.sel(time=slice('2020-01-30T12', '2020-02-01'), level=[500, 850])",
    ],
    [
      "v3.zarr --json --variables wind --sel lat=47.9 --nearest --isel time=::-3",
      "source[['wind']].sel(lat=47.9, method='nearest').isel(time=slice(None, None, -3))",
    ],
    ["v2.zarr/t --csv --sel site=a:b --isel time=-1,1", "source[['t']].isel(lat=0, time=[-1, 1])"],
  ]) {
    await inPython(`check_rows(${quoted(await cli(`get ${command}`))}, ${expected})`);
  }
});

test("get's table is aligned, with float32 and packed values at their shortest", async () => {
  assert.deepEqual((await cli("get v3.zarr --isel time=1,level=0")).split("\n"), [
    " lat  level  site  time                      t  wind",
    "50.1    850  a:b   2020-01-30T12:00:00  252.22  -0.1",
    "48.1    850  c, d  2020-01-30T12:00:00     NaN     0",
    "46.1    850  e     2020-01-30T12:00:00  252.96   0.1",
    "",
  ]);
  assert.equal(
    await cli("get v3.zarr/t --raw --csv --isel time=1,level=0,lat=1"),
    'lat,level,site,time,t\n48.1,850,"c, d",12,-32768\n',
  );
});

test("get keeps large integers and nanoseconds exact, and text harmless", async () => {
  for (const store of ["odd2.zarr", "odd3.zarr"]) {
    const rows = await json(`get ${store}`);
    const column = (name) => rows.map((row) => row[name]);
    assert.deepEqual(column("big"), ["4611686018427387905", null, "4611686018427387906"]);
    assert.deepEqual(column("when").slice(0, 2), ["2020-01-01T00:00:00.000000001", null]);
    assert.deepEqual(column("text"), ["=1+1", "\x1b[2J\x9b", 'a "b",\nc']);
    assert.deepEqual(column("flag"), [true, false, true]);
    assert.deepEqual(column("z").slice(0, 2), [
      [0.1, 2],
      [null, 0],
    ]);
    assert.deepEqual(column("scalar"), [2.5, 2.5, 2.5]);
  }
  const csv = await cli("get odd3.zarr --csv --variables text,when --isel n=0:2");
  assert.equal(csv, "n,text,when\n0,'=1+1,2020-01-01T00:00:00.000000001\n1,\x1b[2J\x9b,\n");
  assert.match(await cli("get odd3.zarr/text"), /\\x1b\[2J\\x9b\n.*\\x0ac\n$/);
  assert.match(await cli("get odd3.zarr/text --json"), /\\u001b\[2J\\u009b/);
  const days = await json("get model.zarr --sel time=2000-02-29..");
  assert.deepEqual(
    days.map(({ time }) => time),
    ["2000-02-29", "2000-02-30", "2000-03-01"],
  );
});

test("get prints plain arrays as zarr-python reads them, with their positions", async () => {
  assert.equal(
    await cli("get plain.zarr/grid --csv --isel dim_0=1,dim_1=1:3"),
    "dim_1,grid\n1,5\n2,6\n",
  );
  assert.equal(
    await cli("get plain.zarr/grid --csv --isel dim_0=::-2 --sel dim_1=3,0"),
    "dim_0,dim_1,grid\n2,3,11\n2,0,8\n0,3,3\n0,0,0\n",
  );
  assert.deepEqual(await json("get plain.zarr/scalar"), [{ scalar: 7 }]);
  assert.deepEqual(await json("get plain.zarr/empty"), []);
  assert.equal(await cli("get plain.zarr/empty --csv"), "dim_0,dim_1,empty\n");
  assert.deepEqual(await json("get plain.zarr/records"), [
    { dim_0: 0, records: { id: "18446744073709551615", name: "ab", x: 0.1 } },
  ]);
  const rows = await json("get plain.zarr --variables sub/extremes");
  assert.deepEqual(
    rows.map(({ extremes }) => extremes),
    ["Infinity", -0, null, 1e300],
  );
  await fails(1, /must name every axis.*--variables/, ["get", "plain.zarr"], { cwd });
});

test("get prints all of a matrix that has one dimension twice", async () => {
  const csv = await cli("get matrix.zarr --csv");
  assert.equal(csv, "x,x (axis 1),m\n10,10,1\n10,20,2\n20,10,3\n20,20,4\n");
});

test("stats agrees with xarray, and covers groups that are no datasets", async () => {
  await inPython(`check_stats(${quoted(await cli("stats v2.zarr --json"))}, source)`);
  const february = await cli("stats v3.zarr --json --sel time=2020-02");
  await inPython(`check_stats(${quoted(february)}, source.sel(time='2020-02'))`);
  const odd = await cli("stats odd3.zarr --csv --variables big,when,text,z");
  assert.match(odd, /^big,2,1,4611686018427387905,4611686018427387906,/m);
  assert.match(odd, /^when,2,1,2020-01-01T00:00:00.000000001,2020-01-01T00:00:00.000000002,,$/m);
  assert.match(odd, /^text,3,0,,,,\nz,2,1,,,,$/m);
  const plain = await cli("stats plain.zarr");
  assert.match(plain, /^grid +12 +0 +0 +11 +5.5 +3.452053$/m);
  assert.match(plain, /^empty +0 +0 +- +- +- +-$/m);
  assert.match(plain, /^sub\/extremes +3 +1 +-0 +Infinity +Infinity +NaN$/m);
});

test("copy writes a selection to a zip in another format, with its packing", async () => {
  await cli(
    "copy v3.zarr zips/part.zip --sel time=2020-02 --isel level=-1 --variables t --format 2 " +
      "--compressor blosc:3 --chunks time=2 --max-mem 64MB --resume",
  );
  assert.deepEqual(readdirSync(join(cwd, "zips")), ["part.zip"]);
  await cli(
    "copy v2.zarr part.zarr --sel lat=50.1,46.1 --format 3 --chunks time=2 --shards time=4",
  );
  await cli("copy v2.zarr kept.zarr --variables wind --compressor none");
  await cli("copy odd3.zarr odd.zip --isel n=::-1 --format 2");
  await inPython(
    "expected = source[['t']].sel(time='2020-02').isel(level=-1)",
    "xr.testing.assert_identical(dataset_at('zips/part.zip'), expected)",
    "t = node_at('zips/part.zip')['t']",
    "assert (t.metadata.zarr_format, t.dtype, t.chunks[0]) == (2, 'i2', 2)",
    "assert t.compressors[0].clevel == 3",
    "xr.testing.assert_identical(dataset_at('part.zarr'), source.isel(lat=[0, 2]))",
    "assert node_at('part.zarr/t').shards[0] == 4",
    "xr.testing.assert_identical(dataset_at('kept.zarr'), source[['wind']])",
    "assert node_at('kept.zarr').metadata.zarr_format == 2",
    "assert node_at('kept.zarr/wind').compressors == ()",
    "backwards = dataset_at('odd3.zarr').isel(n=slice(None, None, -1))",
    "xr.testing.assert_identical(dataset_at('odd.zip'), backwards)",
    "assert node_at('odd.zip')['big'][0] == 2**62 + 2",
  );
});

test("copy takes parts of arrays, and members of a group that is no dataset", async () => {
  await cli("copy v3.zarr/t array.zip --sel time=2020-02,lat=48.1 --isel level=::-1");
  await cli("copy plain.zarr members.zarr --variables grid,sub/extremes --format 3");
  await inPython(
    "expected = node_at('v3.zarr/t')[4:, :, 1][:, ::-1]",
    "np.testing.assert_array_equal(node_at('array.zip')[:], expected)",
    "assert node_at('array.zip').attrs['scale_factor'] == 0.01",
    "members = dict(node_at('members.zarr').members(max_depth=None))",
    "assert sorted(members) == ['grid', 'sub', 'sub/extremes'], members",
    "np.testing.assert_array_equal(members['grid'][:], np.arange(12).reshape(3, 4))",
    "zarr.consolidate_metadata('members.zarr')",
  );
  await cli("copy members.zarr fewer.zarr --variables grid");
  await inPython("assert list(node_at('fewer.zarr')) == ['grid']");
});

test("diff finds no difference in a copy to other chunks or the other format", async () => {
  assert.equal(
    await cli("diff v2.zarr v3.zarr"),
    "compared 138 values in 6 arrays: no difference\n",
  );
  for (const [name, options] of [
    ["v2", "--format 3 --chunks time=-1,lat=1"],
    ["odd2", "--format 3"],
    ["odd3", "--format 2"],
    ["plain", "--format 3"],
  ]) {
    await cli(`copy ${name}.zarr converted-${name}.zip ${options}`);
    assert.match(await cli(`diff ${name}.zarr converted-${name}.zip`), /no difference/);
  }
  const lines = await differences("v2.zarr converted-v2.zip --storage");
  assert.ok(lines.includes("/t: chunks: [3,1,2] in A, [10,1,1] in B"), lines.join("\n"));
});

test("diff names differences that floats would hide, and stale metadata hides none", async () => {
  await inPython(
    "import shutil",
    "shutil.copytree('odd3.zarr', 'edited.zarr')",
    "group = zarr.open_group('edited.zarr', use_consolidated=False)",
    "group['big'][0] += 1",
    "group['when'][2] += 1",
    "group['z'][2] = 1j",
    "group['text'][0] = '=1+2'",
    "group['flag'].attrs['note'] = 'new'",
    "group['scalar'].attrs['scale_factor'] = 2",
    "group.create_array('extra', shape=(1,), dtype='u1')",
  );
  assert.deepEqual(await differences("odd3.zarr edited.zarr"), [
    "/extra: only in B",
    '/flag: attribute "note": absent in A, "new" in B',
    '/scalar: attribute "scale_factor": absent in A, 2 in B',
    "/big: 1 of 3 values differs",
    "  [n=0]: 4611686018427387905 in A, 4611686018427387906 in B",
    "/scalar: 1 of 1 value differs",
    "  []: 2.5 in A, 5 in B",
    "/text: 1 of 3 values differs",
    '  [n=0]: "=1+1" in A, "=1+2" in B',
    "/when: 1 of 3 values differs",
    "  [n=2]: 2020-01-01T00:00:00.000000002 in A, 2020-01-01T00:00:00.000000003 in B",
    "/z: 1 of 3 values differs",
    "  [n=2]: -0-1j in A, 0+1j in B",
  ]);
});

test("diff compares what values mean, whatever their encoding", async () => {
  await inPython(
    "other = source.drop_encoding()",
    "other.to_zarr('unpacked.zarr', encoding={'time': {'units': 'minutes since 2000-01-01'}})",
  );
  await cli("diff v3.zarr unpacked.zarr --values-only");
  const lines = await differences("v3.zarr unpacked.zarr");
  assert.ok(lines.includes("/t: data type: int16 in A, float64 in B"), lines.join("\n"));
  assert.ok(lines.includes("/wind: mask: -999 in A, none in B"), lines.join("\n"));
});

test("consolidate lets zarr-python see every member, also one added since", async () => {
  await inPython("zarr.open_group('grown.zarr', mode='w').create_group('a/b')");
  await cli("consolidate grown.zarr");
  await inPython("zarr.open_group('grown.zarr', use_consolidated=False).create_group('c')");
  await cli("consolidate grown.zarr");
  await inPython(
    "members = dict(zarr.open_consolidated('grown.zarr').members(max_depth=None))",
    "assert sorted(members) == ['a', 'a/b', 'c'], members",
  );
});

test("pyramid builds OME-Zarr of an array, and GeoZarr of a dataset's part", async () => {
  await inPython("zarr.create_array('pixels.zarr', data=np.arange(12).reshape(3, 4))");
  await cli("pyramid pixels.zarr image.zip --levels 2 --method max --format 2 --scale x=0.5");
  await inPython(
    "image = node_at('image.zip')",
    "level = image.attrs['multiscales'][0]['datasets'][1]",
    "assert level['coordinateTransformations'][0]['scale'] == [2, 1], level",
    "assert image[level['path']][:].tolist() == [[5, 7], [9, 11]]",
    "values = np.arange(48.0).reshape(2, 4, 6)",
    "coords = {'band': [1, 2], 'y': np.arange(4.0), 'x': np.arange(6.0)}",
    "field = xr.Dataset({'v': (('band', 'y', 'x'), values)}, coords)",
    "field.to_zarr('field.zarr')",
  );
  await cli("pyramid field.zarr map.zarr --sel band=2 --levels 2 --crs EPSG:4326");
  await inPython(
    "expected = field.sel(band=2).coarsen(y=2, x=2).mean()",
    "xr.testing.assert_equal(dataset_at('map.zarr/1')['v'], expected['v'])",
  );
});
