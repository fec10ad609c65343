// What is under the pointer. The ray walks the cells, which costs the same however many faces are drawn.

// The first cell at or below `cut` where stops(x, y, z) holds, and the cell that the ray left to enter it.
function castRay(ray, cut, stops) {
  const box = new THREE.Box3(new THREE.Vector3(), new THREE.Vector3(SIZE_X, cut + 1, SIZE_Z));
  const entry = box.containsPoint(ray.origin) ? ray.origin : ray.intersectBox(box, new THREE.Vector3());
  if (!entry) return null;
  const direction = ray.direction.toArray(),
    origin = entry.toArray();
  const cellAt = (distance) => origin.map((n, axis) => Math.floor(n + distance * direction[axis]));
  let before = cellAt(-1e-4);
  const cell = cellAt(1e-4);
  const next = cell.map((n, axis) =>
    direction[axis] === 0 ? Infinity : (n + (direction[axis] > 0 ? 1 : 0) - origin[axis]) / direction[axis],
  );
  while (inBox(...cell) && cell[1] <= cut) {
    if (stops(...cell)) return { cell, before };
    const axis = next.indexOf(Math.min(...next));
    before = [...cell];
    cell[axis] += Math.sign(direction[axis]);
    next[axis] += Math.abs(1 / direction[axis]);
  }
  return null;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (number) => String(Math.round(number * 100) / 100);
const sameCell = (a, b) => a.every((n, axis) => n === b[axis]);

// Each describe function gives rows of [text, note, color].
function describeCell(cell) {
  const { name, tags, dig, cost, color, look } = materialAt(...cell);
  const facts = [...tags, dig !== undefined && `dig ${rounded(dig)}`, cost !== undefined && `cost ×${rounded(cost)}`];
  const holds = ({ min, max }) => cell.every((n, axis) => n >= min[axis] && n <= max[axis]);
  return [
    [name, "", look === EMPTY ? undefined : color],
    [facts.filter(Boolean).join(", ")],
    ...list(DATA.zones)
      .filter(holds)
      .map((zone) => [zone.name ?? "unnamed", "zone", COLORS.zone]),
    ...list(DATA.obstacles)
      .filter(holds)
      .map((obstacle) => [obstacle.name ?? "unnamed", "obstacle", COLORS.obstacle]),
  ];
}

function describeRegion(region) {
  if (!region) return [["The agent cannot be here."]];
  const oneWay = (end) => region.links.filter((link) => link.oneWay && link[end] === region);
  const actions = (links) => [...new Set(links.map((link) => link.action))].join(", ");
  const ways = [
    ["out", oneWay("from")],
    ["in", oneWay("to")],
  ].filter(([, links]) => links.length > 0);
  return [
    [region.type.name, counted(region.size, "cell"), region.color],
    ["centre", worldPosition(region.center)],
    ["two-way links", String(region.links.filter((link) => !link.oneWay).length)],
    ...ways.map(([way, links]) => [`one-way ${way}: ${actions(links)}`, String(links.length)]),
  ];
}

function describeSteps(cell, place) {
  return paths
    .filter((path) => path.shown)
    .flatMap(({ name, steps, edits }) => [
      ...steps.flatMap((step, index) =>
        sameCell(step.cell, place) ? [[`${name}: ${step.action}`, `step ${index + 1}`, actionColor(step.action)]] : [],
      ),
      ...edits
        .filter((edit) => sameCell(edit.cell, cell) || sameCell(edit.cell, place))
        .map((edit) => [`${name}: ${edit.action} here`, `before step ${edit.step}`, actionColor(edit.action)]),
    ]);
}

// Pointing at a floor means the place on it, unless the agent can be in the floor alone, as a digger can.
function inspect({ cell, before }, survey, cut) {
  const outside = before[1] <= cut && survey?.regionAt(...before),
    inside = survey?.regionAt(...cell);
  const useInside = inside && (!outside || lookAt(...cell) !== CUBE);
  const place = useInside ? cell : before,
    region = (useInside ? inside : outside) || null;
  const sections = [[`Cell ${worldPosition(cell)}`, describeCell(cell)]];
  if (survey) sections.push([`Region at ${worldPosition(place)}`, describeRegion(region)]);
  sections.push(["Paths", describeSteps(cell, place)]);
  return { region, sections: sections.filter(([, rows]) => rows.length > 0) };
}
