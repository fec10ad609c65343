// The side panel and the details box. Names from the world enter the page only here, and only as text nodes.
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
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked });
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

function listPaths(onChange) {
  const distinct = (key) => [...new Set(paths.flatMap((path) => path[key].map(({ action }) => action)))];
  fillSection("actions", [
    keyRow(swatch(COLORS.start), "start"),
    keyRow(swatch(COLORS.end), "end"),
    ...distinct("steps")
      .filter((action) => action !== "start")
      .map((action) => keyRow(swatch(actionColor(action), "line"), action)),
    ...distinct("edits").map((action) => keyRow(swatch(actionColor(action), "outline"), `cell to ${action}`)),
  ]);
  const summary = (path) => `${path.partial ? "partial, " : ""}cost ${rounded(path.cost)}`;
  fillSection(
    "paths",
    paths.map((path) => shownRow(path, null, summary(path), onChange)),
  );
}

function listTypes(types, onChange) {
  const rows = types.map((type) => shownRow(type, swatch(typeColor(type)), counted(type.count, "region"), onChange));
  const volumes = types.filter((type) => type.volume).map((type) => type.name);
  if (volumes.length > 0) rows.push(element("p", "quiet", `Lower the cut to see inside ${volumes.join(", ")}.`));
  fillSection("types", rows);
}

function listMaterials(onChange) {
  const drawn = materials.filter(({ look }) => look !== EMPTY && look !== UNLOADED);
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
