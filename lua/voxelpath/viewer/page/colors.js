// Colours are CSS hex strings. The terrain's are muted, so that regions and paths stand out from it.
const COLORS = {
  background: "#1e2633",
  link: "#ffffff",
  oneWay: "#ff8a3d",
  cross: "#ffffff",
  chunk: "#9db4d6",
  route: "#ffffff",
  unloaded: "#a78bfa",
  zone: "#f472b6",
  obstacle: "#fbbf24",
  worldLink: "#22d3ee",
  outline: "#10141b",
  start: "#22c55e",
  end: "#ffffff",
};
// An edit has the colour of the move that makes it. No other two are alike, and only digging is red.
const ACTION_COLORS = new Map(
  Object.entries({
    walk: "#ffe135",
    jump: "#ff9f1c",
    drop: "#ffd9b3",
    fall: "#ff4fd8",
    wade: "#b8f4ff",
    swim: "#22e0ff",
    dive: "#4d8dff",
    fly: "#ffa8e8",
    climb: "#8dff3b",
    door: "#b07a45",
    open: "#b07a45",
    dig: "#ff2b2b",
    build: "#9d4dff",
    place: "#9d4dff",
    leap: "#b9a8ff",
    crawl: "#8fae1b",
    link: "#2dffc4",
  }),
);

// The first word that occurs in a material's name gives its colour.
const MATERIAL_COLORS = [
  [/lava|fire|magma/, "#f0652b"],
  [/water|current/, "#3d86c6"],
  [/snow/, "#e9eef3"],
  [/(^|[^a-z])ice/, "#b5dcef"],
  [/leaves|needles|bush|cactus/, "#55804f"],
  [/dry_grass/, "#a8a465"],
  [/grass|fern|moss|litter|weed/, "#7c9f62"],
  [/sand/, "#d3c397"],
  [/tree|log|trunk/, "#735a40"],
  [/wood|plank|door|ladder|fence|chest/, "#ab8656"],
  [/dirt|soil|mud|earth|ground/, "#8a7058"],
  [/brick|clay/, "#a8705e"],
  [/glass|pane/, "#c2dbe2"],
  [/coal|obsidian/, "#5d6067"],
  [/gravel/, "#85817e"],
  [/stone|rock|cobble|wall|floor/, "#8d929a"],
];
const TYPE_HUES = new Map(
  Object.entries({ walk: 112, swim: 205, wade: 185, dive: 235, fly: 205, dig: 15, build: 275 }),
);

function hashOf(text) {
  let hash = 2166136261;
  for (const character of text) hash = Math.imul(hash ^ character.codePointAt(0), 16777619);
  return hash >>> 0;
}

const hsl = (hue, saturation, lightness) =>
  `#${new THREE.Color().setHSL(hue / 360, saturation, lightness, THREE.SRGBColorSpace).getHexString()}`;

function materialColor({ name, tags, color }) {
  if (color) return color;
  if (name === "unloaded") return COLORS.unloaded;
  const named = MATERIAL_COLORS.find(([words]) => words.test(name.toLowerCase()));
  if (named) return named[1];
  if (tags.includes("hazard")) return "#e0573a";
  return tags.includes("liquid") ? "#3d86c6" : hsl(hashOf(name) % 360, 0.22, 0.58);
}

// A mod's own action gets the colour that is farthest from all those in use, leaving out reds and dark blues.
function unusedColor() {
  const taken = [COLORS.start, COLORS.end, ...ACTION_COLORS.values()].map(bytesOf);
  const gap = (rgb) => Math.min(...taken.map((other) => Math.hypot(...other.map((byte, at) => byte - rgb[at]))));
  const choices = [0.4, 0.55, 0.7].flatMap((lightness) =>
    Array.from({ length: 29 }, (_, step) => 40 + 10 * step)
      .filter((hue) => lightness > 0.6 || hue < 210 || hue > 280)
      .map((hue) => hsl(hue, 1, lightness)),
  );
  const gaps = choices.map((color) => gap(bytesOf(color)));
  return choices[gaps.indexOf(Math.max(...gaps))];
}

function actionColor(action) {
  if (!ACTION_COLORS.has(action)) ACTION_COLORS.set(action, unusedColor());
  return ACTION_COLORS.get(action);
}

// Steps of the golden angle keep any number of hues well apart.
const pathColor = (index) => hsl((50 + 137.5 * index) % 360, 1, index < 4 ? 0.6 : 0.75);

const typeHue = (type) => TYPE_HUES.get(type.name) ?? 290 + (hashOf(type.name) % 80);
const typeColor = (type) => hsl(typeHue(type), 0.6, 0.58);

// Regions of one type share a range of hues, and neighbours take different shades of it.
const SHADES = [
  [0, 0.56],
  [34, 0.42],
  [-32, 0.62],
  [20, 0.74],
  [-20, 0.42],
  [44, 0.6],
  [-42, 0.46],
  [6, 0.34],
];
function colorRegions(regions) {
  for (const region of regions.slice(1)) {
    const taken = new Set(region.links.map((link) => (link.from === region ? link.to : link.from).shade));
    const choices = SHADES.map((_, offset) => (region.number * 3 + offset) % SHADES.length);
    region.shade = choices.find((shade) => !taken.has(shade)) ?? choices[0];
    const [turn, lightness] = SHADES[region.shade];
    region.color = hsl(typeHue(region.type) + turn, 0.46, lightness);
    region.rgb = bytesOf(region.color);
  }
}

const bytesOf = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

for (const material of materials) {
  material.color = materialColor(material);
  material.rgb = bytesOf(material.color);
}
