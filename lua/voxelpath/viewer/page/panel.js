// The side panel and the details box. Names from the world enter the page only as text nodes.
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function swatch(color, shape = "") {
  const node = element("span", `swatch ${shape}`);
  node.style.setProperty("--color", color);
  return node;
}

const note = (text) => text && element("span", "quiet", text);
const keyRow = (mark, text, remark) => element("div", "row", mark, element("span", "", text), note(remark));

function toggleRow(mark, text, remark, checked, onChange) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", autocomplete: "off", checked });
  box.addEventListener("change", () => onChange(box.checked));
  return element("label", "row", box, mark, element("span", "", text), note(remark));
}

function fillSection(id, rows) {
  const holder = byId(id);
  holder.replaceChildren();
  for (const row of rows) holder.append(row);
  holder.closest("section").hidden = rows.length === 0;
}

// A row for something with a `shown` flag.
function shownRow(thing, mark, remark, onChange) {
  return toggleRow(mark, thing.name, remark, thing.shown, (shown) => {
    thing.shown = shown;
    onChange();
  });
}

function describeAgent(agent) {
  const fields = ["step", "jump", "fall", "plunge", "breath"].filter((field) => agent[field] !== undefined);
  byId("abilities").replaceChildren(
    element("p", "", `${commas(list(agent.can))} · ${rounded(agent.width)} wide, ${rounded(agent.height)} high`),
    element("p", "", commas(fields.map((field) => `${field} ${rounded(agent[field])}`))),
  );
}

const MOST_LISTED_GOALS = 3;
const GOAL_WORDS = { cell: "", near: "near ", touch: "touching ", reach: "in reach of " };

function listFailures(onChange) {
  const goalText = ({ kind, cell }) => (cell ? `${GOAL_WORDS[kind]}${worldPosition(cell)}` : `goal.${kind}`);
  const rows = failures.flatMap((failure) => {
    const { from, goals, reason, summary, explanation } = failure;
    const listed = goals.slice(0, MOST_LISTED_GOALS).map(goalText);
    if (goals.length > listed.length) listed.push(`${goals.length - listed.length} more`);
    return [
      shownRow(failure, null, reason, onChange),
      element("p", "", `${summary[0].toUpperCase()}${summary.slice(1)}.`),
      element("p", "quiet", `start ${worldPosition(from)} · goal ${listed.join(" or ")}`),
      explanation && element("p", "quiet", explanation),
    ];
  });
  fillSection("failures", rows.filter(Boolean));
}

function listPaths(onChange) {
  const summary = (path) => `${path.partial ? "partial, " : ""}cost ${rounded(path.cost)}`;
  fillSection(
    "paths",
    paths.map((path) => shownRow(path, swatch(path.color, "line"), summary(path), onChange)),
  );
}

// The legend holds only the colours that the lines have.
function listPathColors(byPath) {
  const distinct = (key) => [...new Set(paths.flatMap((path) => path[key].map(({ action }) => action)))];
  for (const mark of byId("paths").querySelectorAll(".swatch")) mark.hidden = !byPath;
  byId("actions").replaceChildren(
    keyRow(swatch(COLORS.start), "start"),
    keyRow(swatch(COLORS.end), "end"),
    ...(byPath ? [] : distinct("steps"))
      .filter((action) => action !== "start")
      .map((action) => keyRow(swatch(actionColor(action), "line"), action)),
    ...distinct("edits").map((action) => keyRow(swatch(actionColor(action), "outline"), `cell to ${action}`)),
  );
}

function listTypes(types, onChange) {
  const rows = types.map((type) => shownRow(type, swatch(typeColor(type)), counted(type.count, "region"), onChange));
  const volumes = types.filter((type) => type.volume).map((type) => type.name);
  if (volumes.length > 0) rows.push(element("p", "quiet", `Lower the cut to see inside ${volumes.join(", ")}.`));
  fillSection("types", rows);
}

function listMaterials(onChange) {
  const drawn = materials.filter(({ look, count }) => look !== EMPTY && look !== UNLOADED && count > 0);
  drawn.sort((a, b) => b.count - a.count);
  fillSection(
    "materials",
    drawn.map((material) => shownRow(material, swatch(material.color), "", onChange)),
  );
}

function showDetails(sections) {
  byId("details").hidden = sections.length === 0;
  byId("details").replaceChildren(
    ...sections.flatMap(([heading, rows]) => [
      element("h2", "", heading),
      ...rows.map(([text, remark, color]) => keyRow(color && swatch(color), text, remark)),
    ]),
  );
}

const DETAILS_MARGIN = 8;

// Puts the details in the corner of the view where they cover the least of a rectangle; at the top right if they can.
function keepDetailsOff({ left, right, top, bottom }) {
  const box = byId("details"),
    { offsetWidth: width, offsetHeight: height, parentElement: view } = box;
  const overlap = (start, length, low, high) => Math.max(0, Math.min(start + length, high) - Math.max(start, low));
  const corners = [DETAILS_MARGIN, view.clientHeight - height - DETAILS_MARGIN].flatMap((y) =>
    [view.clientWidth - width - DETAILS_MARGIN, DETAILS_MARGIN].map((x) => ({ x, y })),
  );
  const covered = corners.map(({ x, y }) => overlap(x, width, left, right) * overlap(y, height, top, bottom));
  const { x, y } = corners[covered.indexOf(Math.min(...covered))];
  Object.assign(box.style, { left: `${x}px`, top: `${y}px` });
}
