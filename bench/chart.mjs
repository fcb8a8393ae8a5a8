// Draws the chart in docs/performance.md.

/**
 * A labelled pair of bars. `ratios` gives each contestant's speed relative to zarrita.
 * @typedef {{ label: string, ratios: Record<string, number> }} ChartRow
 */

const SERIES = [
  { contestant: "default", colour: "#2563eb", legend: "default settings" },
  { contestant: "workers: 0", colour: "#93b4f5", legend: "no workers" },
];
const INK = "#1f2937";

// The layout, in pixels.
const WIDTH = 760;
const BARS_LEFT = 230;
const BARS_TOP = 62;
const LONGEST_BAR = 470;
const BAR_HEIGHT = 14;
const ROW_HEIGHT = 40;
const BOTTOM_MARGIN = 24;
const LEGEND_SPACING = 150;

/**
 * @param {Record<string, string | number>} attributes
 */
const formatAttributes = (attributes) =>
  Object.entries(attributes)
    .map(([name, value]) => `${name}="${value}"`)
    .join(" ");

/** @param {Record<string, string | number>} attributes */
const rect = (attributes) => `<rect ${formatAttributes(attributes)}/>`;

/**
 * @param {string} content
 * @param {Record<string, string | number>} attributes
 */
const text = (content, attributes) => `<text ${formatAttributes(attributes)}>${content}</text>`;

function drawLegend() {
  return SERIES.map(({ colour, legend }, index) => {
    const x = BARS_LEFT + LEGEND_SPACING * index;
    const swatch = rect({ x, y: 36, width: 12, height: 12, fill: colour });
    return swatch + text(legend, { x: x + 17, y: 47 });
  });
}

/**
 * @param {ChartRow} row
 * @param {number} top
 * @param {number} scale The length of a bar whose ratio is 1.
 */
function drawRow({ label, ratios }, top, scale) {
  const bars = SERIES.map(({ contestant, colour }, index) => {
    const ratio = ratios[contestant];
    const y = top + (BAR_HEIGHT + 1) * index;
    const width = Math.round(ratio * scale);
    const bar = rect({ x: BARS_LEFT, y, width, height: BAR_HEIGHT, fill: colour });
    const figurePlace = { x: BARS_LEFT + width + 5, y: y + 12, "font-size": 12 };
    return bar + text(`${ratio.toFixed(1)}x`, figurePlace);
  });
  return [text(label, { x: BARS_LEFT - 10, y: top + 19, "text-anchor": "end" }), ...bars];
}

/**
 * The dashed line at zarrita's own speed.
 * @param {number} scale
 * @param {number} height
 */
function drawParity(scale, height) {
  const x = (BARS_LEFT + scale).toFixed(1);
  const line = `M${x} ${BARS_TOP - 4}V${height - BOTTOM_MARGIN}`;
  return [
    `<path d="${line}" stroke="${INK}" stroke-dasharray="3"/>`,
    text("zarrita", { x, y: height - 10, "text-anchor": "middle", "font-size": 12 }),
  ];
}

/**
 * The text of an SVG bar chart.
 * @param {ChartRow[]} rows
 */
export function chart(rows) {
  const allRatios = rows.flatMap(({ ratios }) =>
    SERIES.map(({ contestant }) => ratios[contestant]),
  );
  const scale = LONGEST_BAR / Math.max(...allRatios);
  const height = BARS_TOP + ROW_HEIGHT * rows.length + BOTTOM_MARGIN;
  const canvas = formatAttributes({
    xmlns: "http://www.w3.org/2000/svg",
    width: WIDTH,
    height,
    "font-family": "sans-serif",
    "font-size": 13,
    fill: INK,
  });
  const titleStyle = { x: BARS_LEFT, y: 22, "font-size": 15, "font-weight": "bold" };
  return [
    `<svg ${canvas}>`,
    "<title>Speed relative to zarrita</title>",
    rect({ width: "100%", height: "100%", fill: "white" }),
    text("Speed-up over zarrita, on two cores", titleStyle),
    ...drawLegend(),
    ...rows.flatMap((row, index) => drawRow(row, BARS_TOP + ROW_HEIGHT * index, scale)),
    ...drawParity(scale, height),
    "</svg>\n",
  ].join("\n");
}
