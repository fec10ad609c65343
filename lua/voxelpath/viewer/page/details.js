// What the details box says of a hit. Each describe function gives rows of [text, note, color].
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (number) => String(Math.round(number * 100) / 100);
const commas = (parts) => parts.filter(Boolean).join(", ");
const ownField = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
const extent = ({ min, max }) => `${worldPosition(min)} to ${worldPosition(max)}`;

// An agent's overrides give it its own tags, dig times and costs.
function describeMaterial(material, agent) {
  const { tags, dig, cost } = agent?.materials?.[material.number] ?? material;
  const facts = [...new Set(list(tags)), dig !== undefined && `dig ${rounded(dig)}`];
  return [
    [material.name, "", material.look === EMPTY ? undefined : material.color],
    [commas([...facts, cost !== undefined && `cost ×${rounded(cost)}`])],
  ];
}

const describeCell = (cell, agent) =>
  inBox(...cell) ? describeMaterial(materialAt(...cell), agent) : [["This cell is outside the box."]];

function describeObstacle(obstacle, agent) {
  const material = materials.find(({ name }) => name === obstacle.material);
  return [[obstacle.name ?? "unnamed", "", COLORS.obstacle], [extent(obstacle)], ...describeMaterial(material, agent)];
}

function describeZone(zone, agent) {
  const { cost, forbid, applies_to: appliesTo } = zone;
  const applies = !appliesTo || !agent || appliesTo.some((name) => list(agent.can).includes(name));
  const effects = [
    cost !== 1 && `cost ×${rounded(cost)}`,
    forbid && (forbid === true ? "forbids all moves" : `forbids ${commas(forbid)}`),
  ];
  return [
    [zone.name ?? "unnamed", "", COLORS.zone],
    [extent(zone)],
    [applies ? commas(effects) : `It does not count for this agent, only for ${commas(appliesTo)}.`],
  ];
}

const describeWorldLink = ({ name, action, cost, from, to, requires, both_ways: bothWays }) => [
  [name ?? action, `cost ${rounded(cost)}`, COLORS.worldLink],
  [`${worldPosition(from)} to ${worldPosition(to)}${bothWays ? " and back" : ""}`],
  [list(requires).length > 0 && `requires ${commas(requires)}`],
];

// The page knows the regions only of what is in the box and loaded.
function whyNoRegion(place, { height }) {
  if (!inBox(...place)) return "Not known: this place is outside the box.";
  const column = Array.from({ length: Math.ceil(height) + 1 }, (_, at) => raised(place, at - 1));
  const isUnknown = !materialAt(...place).solid && column.some((cell) => materialAt(...cell).look === UNLOADED);
  return isUnknown ? "Not known: cells here are not loaded." : "The agent cannot be here.";
}

function describeRegion(place, { agent, regionAt }) {
  const region = regionAt(...place);
  if (!region) return [[whyNoRegion(place, agent)]];
  const oneWay = (end) => region.links.filter((link) => link.oneWay && link[end] === region);
  const actions = (links) => [...new Set(links.map((link) => link.action))].join(", ");
  const ways = [
    ["out", oneWay("from")],
    ["in", oneWay("to")],
  ].filter(([, links]) => links.length > 0);
  const factor = ownField(agent.costs, region.type.name);
  return [
    [region.type.name, counted(region.size, "cell"), region.color],
    [factor && "this agent's cost", factor && `×${rounded(factor)}`],
    ["centre", worldPosition(region.center)],
    ["two-way links", String(region.links.filter((link) => !link.oneWay).length)],
    ...ways.map(([way, links]) => [`one-way ${way}: ${actions(links)}`, String(links.length)]),
  ];
}

function describeSteps({ name, steps, edits }, place, isHere) {
  return [
    ...steps.flatMap((step, index) =>
      sameCell(step.cell, place) ? [[`${name}: ${step.action}`, `step ${index + 1}`, actionColor(step.action)]] : [],
    ),
    ...edits
      .filter((edit) => isHere(edit.cell))
      .map((edit) => [`${name}: ${edit.action} here`, `before step ${edit.step}`, actionColor(edit.action)]),
  ];
}

const describeEnds = ({ name, reason, from, goalCells }, isHere) => [
  [isHere(from) && `${name}: start`, reason, COLORS.start],
  [goalCells.some(isHere) && `${name}: goal`, reason, COLORS.end],
];

// Sections of [heading, rows].
function inspect({ cell, place, zones: inFront }, survey) {
  const agent = survey?.agent,
    isHere = (other) => sameCell(other, cell) || sameCell(other, place),
    covers = (feature) => holds(feature, cell) || holds(feature, place);
  const ownZones = zones.filter(covers),
    ownLinks = worldLinks.filter(({ from, to }) => isHere(from) || isHere(to));
  const sections = [
    [`Cell ${worldPosition(cell)}`, describeCell(cell, agent)],
    ["Obstacle", obstacles.filter(covers).flatMap((obstacle) => describeObstacle(obstacle, agent))],
    [`Region at ${worldPosition(place)}`, survey ? describeRegion(place, survey) : []],
    ["Paths", paths.filter(isShown).flatMap((path) => describeSteps(path, place, isHere))],
    ["Failed searches", failures.filter(isShown).flatMap((failure) => describeEnds(failure, isHere))],
    ["World link", ownLinks.flatMap(describeWorldLink)],
    ["Zone", ownZones.flatMap((zone) => describeZone(zone, agent))],
    ["Zone in front", inFront.filter((zone) => !covers(zone)).flatMap((zone) => describeZone(zone, agent))],
  ];
  return sections
    .map(([heading, rows]) => [heading, rows.filter(([text]) => text)])
    .filter(([, rows]) => rows.length > 0);
}
