// The wiring of the panel, the keys and the pointer to the scene. A frame is drawn only when something has changed,
// and the details are worked out with it, so that they always describe the picture.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
// How many pixels the details keep away from the pointer and its cell.
const POINTER_ROOM = 16;

class Viewer {
  canvas = byId("view");
  renderer = new THREE.WebGLRenderer({ canvas: this.canvas, antialias: true });
  scene = new THREE.Scene();
  camera = new Camera(this.canvas, () => this.redraw());
  terrain = new Terrain();
  regions = new RegionView();
  paths = new PathView();
  labels = new Labels();
  zones = boxFeatures(zones, COLORS.zone, 0.15);
  obstacles = boxFeatures(obstacles, COLORS.obstacle, 0.6);
  worldLinks = worldLinkLines(worldLinks);
  borders = new THREE.Group();
  cursor = new THREE.Group();
  pointer = null;

  constructor() {
    this.renderer.localClippingEnabled = true;
    this.scene.background = new THREE.Color(COLORS.background);
    this.scene.add(this.terrain.ground, this.regions.highlight, this.cursor);
    this.addLayers();
    this.fillPanel();
    this.listen();
    this.resize();
    this.camera.reset(DATA.cut);
    this.buildTerrain();
    this.chooseAgent();
  }

  addLayers() {
    const { terrain, regions } = this;
    const has = (look) => materials.some((material) => material.look === look && material.count > 0),
      hasAgents = agents.length > 0;
    const layers = [
      ["regions", regions.paint, hasAgents, swatch(typeColor({ name: "walk" }))],
      ["centres", regions.crosses, hasAgents, swatch(COLORS.cross, "cross")],
      ["links", regions.links, hasAgents, swatch(COLORS.link, "line")],
      ["one-way", regions.oneWayLinks, hasAgents, swatch(COLORS.oneWay, "arrow")],
      ["route", this.paths.routes, paths.length > 0, swatch(COLORS.route, "dashes")],
      ["edits", this.paths.edits, paths.some((path) => path.edits.length > 0), swatch(actionColor("dig"), "outline")],
      ["chunks", this.borders, true, swatch(COLORS.chunk, "outline")],
      ["liquids", terrain.liquids, has(LIQUID), swatch(materialColor({ name: "water" }))],
      ["unloaded", terrain.unloaded, has(UNLOADED), swatch(COLORS.unloaded)],
      ["zones", this.zones, zones.length > 0, swatch(COLORS.zone, "outline")],
      ["obstacles", this.obstacles, obstacles.length > 0, swatch(COLORS.obstacle, "outline")],
      ["world links", this.worldLinks, worldLinks.length > 0, swatch(COLORS.worldLink, "line")],
      ["labels", this.labels, paths.length > 1 || failures.length > 0, swatch(COLORS.end, "outline")],
    ].filter(([, , present]) => present);
    this.scene.add(this.paths.lines, ...layers.map(([, object]) => object).filter((object) => object.isObject3D));
    fillSection(
      "layers",
      layers.map(([name, object, , mark]) =>
        toggleRow(mark, name, "", true, (shown) => {
          object.visible = shown;
          this.redraw();
        }),
      ),
    );
  }

  fillPanel() {
    document.title = byId("title").textContent = DATA.title;
    byId("extent").textContent = `${DATA.size.join(" × ")} cells from ${worldPosition([0, 0, 0])}`;
    byId("agent").append(...agents.map((agent) => new Option(agent.name)));
    byId("agent").selectedIndex = ((failures[0] ?? paths[0])?.agent ?? 1) - 1;
    byId("agent-field").hidden = byId("least-field").hidden = agents.length === 0;
    byId("coloring").value = paths.length > 1 ? "path" : "action";
    Object.assign(byId("cut"), { min: 0, max: SIZE_Y - 1, value: DATA.cut });
    listFailures(() => this.updatePaths());
    listPaths(() => this.updatePaths());
    listTypes([]);
    listMaterials(() => {
      this.buildTerrain();
      if (this.survey) this.regions.show(this.survey);
      this.updatePaths();
      this.updateCut();
    });
  }

  listen() {
    byId("agent").addEventListener("change", () => this.chooseAgent());
    byId("coloring").addEventListener("change", () => this.updatePaths());
    byId("reset").addEventListener("click", () => this.camera.reset(this.cut));
    for (const id of ["cut", "least"]) byId(id).addEventListener("input", () => this.updateCut());
    const at = (event) => ({ x: event.offsetX, y: event.offsetY });
    this.canvas.addEventListener("pointermove", (event) => this.movePointer(event.buttons === 0 ? at(event) : null));
    this.canvas.addEventListener("pointerleave", () => this.movePointer(null));
    this.canvas.addEventListener("dblclick", (event) => {
      const hit = this.hitAt(at(event));
      if (hit) this.camera.centreOn(middle(hit.cell));
    });
    window.addEventListener("keydown", (event) => this.press(event));
    window.addEventListener("resize", () => this.resize());
  }

  // A list or a slider that has the focus keeps its keys, and the browser keeps its shortcuts.
  press(event) {
    const { key, shiftKey, ctrlKey, altKey, metaKey, target } = event;
    if (ctrlKey || altKey || metaKey || target.matches?.("select, [type=range]")) return;
    if (Object.hasOwn(ARROWS, key)) this.camera[shiftKey ? "pan" : "orbit"](...ARROWS[key]);
    else if (key === "+" || key === "=") this.camera.zoom(1);
    else if (key === "-") this.camera.zoom(-1);
    else if (key === "Home") this.camera.reset(this.cut);
    else if (key === "PageUp" || key === "PageDown") this.moveCut(key === "PageUp" ? 1 : -1);
    else return;
    event.preventDefault();
  }

  resize() {
    const { clientWidth, clientHeight } = this.canvas;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.refresh();
    this.redraw();
  }

  buildTerrain() {
    updateLooks();
    this.terrain.build();
    refill(this.borders, chunkBorders());
  }

  chooseAgent() {
    const agent = agents[byId("agent").selectedIndex];
    if (agent) {
      this.survey = unpackSurvey(agent);
      this.regions.show(this.survey);
      describeAgent(agent);
      byId("least").value = readableLeast(this.survey);
      listTypes(this.survey.types, () => this.updateCut());
    }
    this.updatePaths();
    this.updateCut();
  }

  updatePaths() {
    const byPath = byId("coloring").value === "path";
    this.paths.update(byId("agent").selectedIndex + 1, byPath);
    this.labels.update(byPath);
    listPathColors(byPath);
    this.redraw();
  }

  moveCut(layers) {
    byId("cut").valueAsNumber += layers;
    this.updateCut();
  }

  updateCut() {
    const least = 2 ** byId("least").valueAsNumber;
    this.cut = byId("cut").valueAsNumber;
    byId("cut").ariaValueText = byId("cut-value").textContent = `y = ${this.cut + DATA.min[1]}`;
    byId("least").ariaValueText = byId("least-value").textContent = counted(least, "cell");
    // Just above the layer, to keep what is painted on its top.
    cutPlane.constant = this.cut === SIZE_Y - 1 ? SIZE_Y + CHUNK : this.cut + 1.05;
    this.terrain.cutAt(this.cut);
    if (this.survey) this.regions.update(this.cut, least);
    this.redraw();
  }

  hitAt(pointer) {
    this.camera.refresh();
    return pointer && pick(this.camera.rayThrough(pointer), this.camera.pixel, this);
  }

  movePointer(pointer) {
    this.pointer = pointer;
    if (this.updateDetails()) this.redraw();
  }

  // Returns whether the picture has to be drawn again.
  updateDetails() {
    const hit = this.hitAt(this.pointer);
    showDetails(hit ? inspect(hit, this.survey) : []);
    if (hit) keepDetailsOff(this.roomAround(hit.cell));
    this.regions.pointAt((hit && this.survey?.regionAt(...hit.place)) ?? null);
    const key = hit && `${hit.cell} ${hit.place}`;
    if (key === this.pointed) return false;
    this.pointed = key;
    refill(this.cursor, rimmedLines(hit ? boxEdges(hit.cell, hit.cell, COLORS.cross) : [], 1.5, { depthTest: false }));
    return true;
  }

  // The rectangle on the screen that holds a cell and the pointer.
  roomAround(cell) {
    const corners = boxEdges(cell, cell).flatMap(([from, to]) => [from, to].map((point) => this.camera.project(point)));
    const [xs, ys] = ["x", "y"].map((axis) => [this.pointer, ...corners].map((point) => point[axis]));
    const span = (values) => [Math.min(...values) - POINTER_ROOM, Math.max(...values) + POINTER_ROOM];
    const [[left, right], [top, bottom]] = [xs, ys].map(span);
    return { left, right, top, bottom };
  }

  redraw() {
    this.pendingFrame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.pendingFrame);
    this.pendingFrame = null;
    this.updateDetails();
    this.labels.place(this.camera);
    this.renderer.render(this.scene, this.camera.lens);
  }
}

function start() {
  try {
    return new Viewer();
  } catch (error) {
    byId("failure").hidden = false;
    byId("failure").textContent = `The world cannot be drawn. This page needs WebGL 2. (${error.message})`;
    throw error;
  }
}
const viewer = start();
