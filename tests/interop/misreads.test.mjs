// Metadata that is easily taken for something else: reference dates, calendars and shuffles.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { runXarray, shortened } from "../support/datasets.mjs";
import { refuses, runPython, tempFolder, values } from "../support/kit.mjs";

/** xarray reads each of these, through pandas or cftime. */
const REFERENCE_DATES = [
  ...["2007", "2007-01", "2007-1-2", "+2007-01-02", "20070102", "2007/01/02", "1-1-1", "1-1-07"],
  ...["2007-01-02T", "2007-01-02Z", "2007-01-02 UTC", "2007-01-02T06Z", "2007-01-02  06:30"],
  ...["2007-1-2 6:3:1", "2007-1-2 0630", "20070102T063015.5", "200701020630", "20070102063015"],
  ...["2007-01-02_06:30:00", "2007-01-02-06:30:00", "2007-01-02:06:30", "2007-01-02 06:30:00."],
  ...["2007-01-02 06:30 gmt", "2007-01-02 06:30:00 -6", "2007-01-02 06:30:00 -0:30"],
  ...["2007-01-02 06:30:00 +530", "2007-01-02 00:00:00.0 0:00", "2007-01-02 -06:00"],
  ...["-4713-01-01 12:00", "12345-01-01"],
  ...["2-Jan-2007", "02-JAN-2007 06:30:00", "2 January 2007", "Jan 2 2007", "Jan. 2, 2007"],
  ...["December 2, 2007 06:30", "2007-Mar-02", "2007 May 2", "02jun2007", "Jul 2007", "2007 Aug"],
  ...["2 Sept 2007", "Oct-02-2007", "2007.11.02", "2007. 2. 1", "2007 04 02", "2007 1 2 6:30"],
  ...["2007- 1- 2  6:30:00", "2007-01-02/06:30", "2007-01-02, 06:30", "2007-01-02 06:30:00;"],
  ...["2007-01-02 06:30:00 +0000 UTC", "2007-01-02T06:30:00+00:00Z", "2007-01-02T06:30Z UTC"],
  ...["2007-01-02 06:30:00 (UTC)", "2007-01-02 06:30:00 UT", "2007-01-02 06:30:00 Utc"],
];
/** UDUNITS, cftime and pandas refuse these, read only a part of them, or disagree about them. */
const DOUBTFUL_DATES = [
  ...["01-01-2007", "1-2-2007 00:00", "13-01-2007", "01/02/2007", "200701", "070102", "2007012"],
  ...["2007-01-0106", "2007-001", "2007.1", "2007-01 06", "2007-1-1 630", "2007-01-02 :30"],
  ...["2007-01-02 06:301", "2007-01-02 06:30:001", "2007-01-02 06:30.5", "2007-01-02 24:30"],
  ...["2007-01-02+01:00", "2007-01-02 06:30 UTC+1", "2007-01-02 06:30 EST", "2007-01-02 6:30 PM"],
  ...["0000-01-01", "2007-00-00", "2007-02-30"],
  ...["2-Jan-07", "01-JAN-0001", "Jan 2007 06:30", "2 2007 1", "Ju 2 2007", "2007 01-02"],
  ...["31 Apr 2007", "2 Jan", "Jan Feb 2007", "2007-01-02 06:30 +01:00 UTC"],
];
const USUAL_MONTHS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const MONTHS_BY_CALENDAR = {
  noleap: USUAL_MONTHS,
  all_leap: USUAL_MONTHS.with(1, 29),
  "360_day": USUAL_MONTHS.map(() => 30),
};
/** The format, the stored settings, and the size by which numcodecs is made to shuffle. */
const SHUFFLES = [
  [2, { elementsize: "0" }, 8],
  [2, { elementsize: 0 }, 8],
  [2, { elementsize: "8" }, 8],
  [2, { elementsize: 2 }, 2],
  [2, { elementsize: 1 }, 1],
  [2, {}, 4],
  [3, { elementsize: "0" }, 8],
  [3, { elementsize: 0 }, 0],
  [3, { elementsize: 2 }, 2],
  [3, {}, 8],
];
const NUMBERS = [0.1, -2.7, 3e100, 4.3];

const folder = tempFolder();
const expected = await runXarray(
  `
  import cftime
  from xarray.coding.times import decode_cf_datetime
  def text(date):
      return np.datetime_as_string(date) if isinstance(date, np.datetime64) else date.isoformat()

  for index, (version, settings, size) in enumerate(json.loads('${JSON.stringify(SHUFFLES)}')):
      array = zarr.create_array(f"{path}/{index}", shape=4, dtype="f8", zarr_format=version,
                                compressors=None)
      name, key = (".zarray", "0") if version == 2 else ("zarr.json", "c/0")
      array[:] = numbers = np.array(${JSON.stringify(NUMBERS)})
      open(f"{path}/{index}/{key}", "wb").write(numcodecs.Shuffle(size).encode(numbers.view("u1")))
      document = json.load(open(f"{path}/{index}/{name}"))
      if version == 2:
          document["filters"] = [{"id": "shuffle", **settings}]
      else:
          document["codecs"].append({"name": "numcodecs.shuffle", "configuration": settings})
      json.dump(document, open(f"{path}/{index}/{name}", "w"))

  print(json.dumps({
      "dates": [text(decode_cf_datetime(np.array([61]), f"seconds since {date}")[0])
                for date in ${JSON.stringify(REFERENCE_DATES)}],
      "calendars": {name: text(cftime.num2date(790, "days since 2000-01-01", name))
                    for name in ${JSON.stringify(Object.keys(MONTHS_BY_CALENDAR))}},
  }))`,
  folder,
);

async function storedTime(count, attrs) {
  const store = new Map();
  const options = { path: "t", shape: [1], dtype: "int32", dimensionNames: ["t"], attrs };
  await (await zarr.createArray(store, options)).set(null, count);
  return { store, dataset: await zarr.openDataset(store) };
}

test("a reference date means what it does to xarray", async () => {
  for (const [index, date] of REFERENCE_DATES.entries()) {
    const { dataset } = await storedTime(61, { units: `seconds since ${date}` });
    assert.deepEqual(await dataset.variable("t").dates(), [shortened(expected.dates[index])], date);
  }
});

test("times with a doubtful reference date or an unknown calendar stay numbers", async () => {
  const units = "days since 2000-01-01";
  for (const attrs of [
    ...DOUBTFUL_DATES.map((date) => ({ units: `days since ${date}` })),
    { units, calendar: "none" },
    { units, month_lengths: [34, 31, 32, 30, 29, 27, 28, 28, 28, 32, 32, 34] },
    { units, calendar: "standard", month_lengths: USUAL_MONTHS, leap_year: 2001 },
  ]) {
    const { store, dataset } = await storedTime(5, attrs);
    const time = dataset.variable("t");
    const found = [await time.dates(), await values(time), time.attrs];
    assert.deepEqual(found, [undefined, [5], attrs], attrs.units);
    await refuses(dataset.sel({ t: "2007" }), "INVALID_SELECTION", /cannot be read as times/);
    const dated = zarr.dataset({ coords: { t: [new Date(0)] } });
    await refuses(dated.save(store, { appendDim: "t" }), "INVALID_VALUE", /cannot be turned into/);
    const real = await storedTime(5, { units });
    await refuses(
      dataset.save(real.store, { appendDim: "t" }),
      "INVALID_VALUE",
      /cannot be turned/,
    );
  }
});

test("month_lengths that equal a calendar give cftime's dates, also once saved", async () => {
  for (const [calendar, month_lengths] of Object.entries(MONTHS_BY_CALENDAR)) {
    const { dataset } = await storedTime(790, { units: "days since 2000-01-01", month_lengths });
    const saved = await zarr.openDataset(await dataset.save(new Map()));
    const dates = [shortened(expected.calendars[calendar])];
    assert.deepEqual(await dataset.variable("t").dates(), dates, calendar);
    assert.deepEqual(await saved.variable("t").dates(), dates, calendar);
  }
});

test("every spelling of shuffle reads and writes, and copies as zarr-python reads it", async () => {
  const out = tempFolder();
  for (const [index, shuffle] of SHUFFLES.entries()) {
    const label = JSON.stringify(shuffle);
    const array = await zarr.openArray(join(folder, `${index}`));
    assert.deepEqual(await values(array), NUMBERS, label);
    await array.set([1], NUMBERS[1]);
    assert.deepEqual(await values(array), NUMBERS, label);
    const [zarrFormat, settings] = shuffle;
    await zarr.copy(array, join(out, `${index}-converted`), { zarrFormat: 5 - zarrFormat });
    await zarr.copy(array, join(out, `${index}-rechunked`), { chunks: [2] });
    const compressor = { id: "shuffle", ...settings };
    const options = { shape: [4], dtype: "float64", zarrFormat, compressor };
    await (await zarr.createArray(join(out, `${index}-new`), options)).set(null, NUMBERS);
  }
  const read = await runPython(
    `
    import os
    print(json.dumps({name: zarr.open_array(f"{path}/{name}")[:].tolist()
                      for name in os.listdir(path)}))`,
    out,
  );
  assert.equal(Object.keys(read).length, 3 * SHUFFLES.length);
  for (const [name, numbers] of Object.entries(read)) {
    assert.deepEqual(numbers, NUMBERS, name);
    assert.deepEqual(await values(await zarr.openArray(join(out, name))), NUMBERS, name);
  }
});
