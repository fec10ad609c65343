// The page's data, unpacked. Every position counts cells from the box's lowest corner, and cell n covers [n, n + 1).
const DATA = JSON.parse(document.getElementById("data").textContent);
const CHUNK = 16;
const [SIZE_X, SIZE_Y, SIZE_Z] = DATA.size;
const FACES = [
  [1, 0, 0],
  [-1, 0, 0],
  [0, 1, 0],
  [0, -1, 0],
  [0, 0, 1],
  [0, 0, -1],
];

// lua-cjson writes an empty list as {}.
const list = (value) => (Array.isArray(value) ? value : []);
const inBox = (x, y, z) => x >= 0 && y >= 0 && z >= 0 && x < SIZE_X && y < SIZE_Y && z < SIZE_Z;
const cellIndex = (x, y, z) => x + SIZE_X * (y + SIZE_Y * z);
const middle = (cell) => cell.map((n) => n + 0.5);
const worldPosition = (cell) => cell.map((n, axis) => n + DATA.min[axis]).join(", ");
const sameCell = (a, b) => a.every((n, axis) => n === b[axis]);
const holds = ({ min, max }, cell) => cell.every((n, axis) => n >= min[axis] && n <= max[axis]);
const raised = ([x, y, z], height) => [x, y + height, z];

const [agents, zones, obstacles, worldLinks] = [DATA.agents, DATA.zones, DATA.obstacles, DATA.links].map(list);

// The inverse of _runs.lua. Calls visit(value, start, length) for each run.
function eachRun(text, visit) {
  let at = 0;
  function number() {
    for (let value = 0, scale = 1; ; scale *= 26) {
      const code = text.charCodeAt(at++);
      if (code < 97) return value + (code - 65) * scale;
      value += (code - 97) * scale;
    }
  }
  for (let start = 0; at < text.length;) {
    const value = number(),
      length = number();
    visit(value, start, length);
    start += length;
  }
}

// Writes one chunk's runs, which cover its part of the box, into a grid of the whole box.
function unpackChunk(grid, chunk, text, translate) {
  const [x0, y0, z0] = chunk.min,
    [width, height] = chunk.size;
  eachRun(text, (packed, start, length) => {
    const value = translate(packed);
    for (let at = start, end = start + length; value !== 0 && at < end;) {
      const x = at % width,
        row = (at - x) / width,
        count = Math.min(width - x, end - at);
      const first = cellIndex(x0 + x, y0 + (row % height), z0 + Math.floor(row / height));
      grid.fill(value, first, first + count);
      at += count;
    }
  });
}

// How a material is drawn.
const EMPTY = 0,
  CUBE = 1,
  LIQUID = 2,
  SHAPE = 3,
  UNLOADED = 4;

function lookOf(material) {
  if (material.name === "air" || material.name === "void") return EMPTY;
  if (material.name === "unloaded") return UNLOADED;
  if (material.boxes.length > 0) return SHAPE;
  if (material.tags.includes("solid")) return CUBE;
  return material.tags.includes("liquid") ? LIQUID : SHAPE;
}

// Material 0 is air, so a fresh grid is empty.
const materials = DATA.materials.map((given, number) => {
  const material = { ...given, number, tags: list(given.tags), boxes: list(given.boxes) };
  return { ...material, look: lookOf(material), solid: material.tags.includes("solid"), shown: !given.hidden };
});
// A material that is not shown looks like air.
const looks = new Uint8Array(materials.length);
const updateLooks = () => looks.set(materials.map(({ look, shown }) => (shown ? look : EMPTY)));
updateLooks();
const cells = new Uint16Array(SIZE_X * SIZE_Y * SIZE_Z);
for (const chunk of DATA.chunks) unpackChunk(cells, chunk, chunk.cells, (value) => value);

const materialAt = (x, y, z) => materials[inBox(x, y, z) ? cells[cellIndex(x, y, z)] : 0];
const lookAt = (x, y, z) => (inBox(x, y, z) ? looks[cells[cellIndex(x, y, z)]] : EMPTY);

// A type is a volume when many of its cells lie wholly among others, as air does for a flyer. Painting all of those
// would hide the world, so they are shown where they meet a surface and where the cut goes through them.
function markVolumes({ grid, regions, types }) {
  const inner = new Map(types.map((type) => [type, 0])),
    seen = new Map(inner);
  const strides = [1, SIZE_X, SIZE_X * SIZE_Y];
  const sampling = grid.length > 1e6 ? 7 : 1;
  for (let at = 0; at < grid.length; at += sampling) {
    if (grid[at] === 0) continue;
    const { type } = regions[grid[at]];
    const alike = (other) => regions[grid[other]]?.type === type;
    seen.set(type, seen.get(type) + 1);
    if (strides.every((stride) => alike(at - stride) && alike(at + stride))) inner.set(type, inner.get(type) + 1);
  }
  for (const type of types) type.volume = inner.get(type) > 0.1 * seen.get(type);
}

// Regions are numbered from 1, and 0 in `grid` is a cell where the agent cannot be.
function unpackSurvey(agent) {
  const grid = new Uint32Array(cells.length),
    regions = [null],
    types = new Map();
  for (const [name, size, ...center] of list(agent.regions)) {
    if (!types.has(name)) types.set(name, { name, count: 0, shown: true });
    types.get(name).count++;
    regions.push({ number: regions.length, type: types.get(name), size, center, links: [] });
  }
  list(agent.chunks).forEach(([before, text], index) => {
    unpackChunk(grid, DATA.chunks[index], text, (value) => value && before + value);
  });
  const links = list(agent.links).map(([from, to, oneWay, action, ...ends]) => {
    const link = { from: regions[from], to: regions[to], oneWay, action, start: ends.slice(0, 3), end: ends.slice(3) };
    link.from.links.push(link);
    link.to.links.push(link);
    return link;
  });
  const survey = { agent, grid, regions, links, types: [...types.values()].sort((a, b) => b.count - a.count) };
  survey.regionAt = (x, y, z) => (inBox(x, y, z) ? regions[grid[cellIndex(x, y, z)]] : null);
  markVolumes(survey);
  return survey;
}
