// The camera, and the wiring of the panel to the scene. A frame is drawn only when something has changed.
const agents = list(DATA.agents);

// The box round all that is drawn up to layer `top`, and round the paths; the whole box if that is nothing.
function occupiedBox(top) {
  const low = DATA.size.map((n) => n - 1),
    high = [0, 0, 0];
  const include = (...cell) =>
    cell.forEach((n, axis) => {
      low[axis] = Math.min(low[axis], n);
      high[axis] = Math.max(high[axis], n);
    });
  for (let z = 0; z < SIZE_Z; z++) {
    for (let y = 0; y <= top; y++) {
      const row = cells.subarray(cellIndex(0, y, z), cellIndex(SIZE_X, y, z)),
        drawn = (cell) => looks[cell] !== EMPTY;
      const first = row.findIndex(drawn);
      if (first >= 0) for (const x of [first, row.findLastIndex(drawn)]) include(x, y, z);
    }
  }
  for (const path of paths) for (const { cell } of path.steps) if (inBox(...cell)) include(...cell);
  return low.some((n, axis) => n > high[axis]) ? { low: high, high: low } : { low, high };
}

class Viewer {
  canvas = byId("view");
  renderer = new THREE.WebGLRenderer({ canvas: this.canvas, antialias: true });
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera(32);
  controls = new THREE.OrbitControls(this.camera, this.canvas);
  terrain = new Terrain();
  regions = new RegionView();
  paths = new PathView();
  borders = new THREE.Group();
  cursor = new THREE.Group();

  constructor() {
    this.renderer.localClippingEnabled = true;
    this.scene.background = new THREE.Color(COLORS.background);
    this.scene.add(this.terrain.ground, this.regions.highlight, this.cursor);
    this.addLayers();
    this.fillPanel();
    this.listen();
    this.resize();
    this.frame();
    this.buildTerrain();
    this.chooseAgent();
  }

  addLayers() {
    const { terrain, regions } = this,
      [zones, obstacles, links] = [DATA.zones, DATA.obstacles, DATA.links].map(list);
    const has = (look) => materials.some((material) => material.look === look),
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
      ["zones", boxFeatures(zones, COLORS.zone, 0.15), zones.length > 0, swatch(COLORS.zone, "outline")],
      [
        "obstacles",
        boxFeatures(obstacles, COLORS.obstacle, 0.6),
        obstacles.length > 0,
        swatch(COLORS.obstacle, "outline"),
      ],
      ["world links", worldLinks(links), links.length > 0, swatch(COLORS.worldLink, "line")],
    ].filter(([, , present]) => present);
    this.scene.add(this.paths.lines, ...layers.map(([, object]) => object));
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
    byId("agent").selectedIndex = paths.length > 0 ? paths[0].agent - 1 : 0;
    byId("agent-field").hidden = byId("least-field").hidden = agents.length === 0;
    Object.assign(byId("cut"), { min: 0, max: SIZE_Y - 1, value: DATA.cut });
    listPaths(() => this.updatePaths());
    listTypes([]);
    listMaterials(() => {
      this.buildTerrain();
      if (this.survey) this.regions.show(this.survey);
      this.updateCut();
    });
  }

  listen() {
    byId("agent").addEventListener("change", () => this.chooseAgent());
    for (const id of ["cut", "least"]) byId(id).addEventListener("input", () => this.updateCut());
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", () => this.redraw());
    this.canvas.addEventListener("pointermove", (event) => event.buttons === 0 && this.pointAt(this.pick(event)));
    this.canvas.addEventListener("pointerleave", () => this.pointAt(null));
    this.canvas.addEventListener("dblclick", (event) => this.centreOn(this.pick(event)));
    window.addEventListener("resize", () => this.resize());
  }

  resize() {
    const { clientWidth, clientHeight } = this.canvas;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / Math.max(clientHeight, 1);
    this.redraw();
  }

  // Looks down from one side at what the box holds, from as near as shows all of it.
  frame() {
    const back = new THREE.Vector3(0.4, 0.85, 1).normalize(),
      right = new THREE.Vector3(0, 1, 0).cross(back).normalize();
    const up = back.clone().cross(right),
      slope = 0.93 * Math.tan((this.camera.fov / 360) * Math.PI);
    const { low, high } = occupiedBox(DATA.cut);
    const corners = boxEdges(low, high)
      .flatMap((edge) => edge.slice(0, 2))
      .map((point) => new THREE.Vector3(...point));
    // Along one axis of the screen: where the camera is when two sides of its view just touch the box.
    const fit = (axis, spread) => {
      const [ahead, behind] = [1, -1].map((sign) =>
        Math.max(...corners.map((p) => sign * p.dot(axis) + spread * p.dot(back))),
      );
      return { offset: (ahead - behind) / 2, distance: (ahead + behind) / (2 * spread) };
    };
    const across = fit(right, slope * this.camera.aspect),
      upward = fit(up, slope);
    const aside = right.multiplyScalar(across.offset).addScaledVector(up, upward.offset);
    const centre = new THREE.Vector3(...low).lerp(new THREE.Vector3(...high), 0.5);
    this.controls.target.copy(aside).addScaledVector(back, centre.dot(back));
    this.camera.position.copy(aside).addScaledVector(back, Math.max(across.distance, upward.distance));
    this.controls.maxDistance = 10 * Math.hypot(...DATA.size);
    this.controls.update();
  }

  centreOn(hit) {
    if (!hit) return;
    const shift = new THREE.Vector3(...middle(hit.cell)).sub(this.controls.target);
    this.controls.target.add(shift);
    this.camera.position.add(shift);
    this.controls.update();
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
      byId("abilities").textContent =
        `${list(agent.can).join(", ")} · ${agent.width} wide, ${rounded(agent.height)} high`;
      byId("least").value = readableLeast(this.survey);
      listTypes(this.survey.types, () => this.updateCut());
    }
    this.updatePaths();
    this.updateCut();
  }

  updatePaths() {
    this.paths.update(byId("agent").selectedIndex + 1);
    this.redraw();
  }

  updateCut() {
    const least = 2 ** byId("least").valueAsNumber;
    this.cut = byId("cut").valueAsNumber;
    byId("cut-value").textContent = `y = ${this.cut + DATA.min[1]}`;
    byId("least-value").textContent = counted(least, "cell");
    // Just above the layer, to keep what is painted on its top.
    cutPlane.constant = this.cut === SIZE_Y - 1 ? SIZE_Y + CHUNK : this.cut + 1.05;
    this.terrain.cutAt(this.cut);
    if (this.survey) this.regions.update(this.cut, least);
    this.redraw();
  }

  pick(event) {
    const frame = this.canvas.getBoundingClientRect(),
      caster = new THREE.Raycaster();
    const x = (2 * (event.clientX - frame.left)) / frame.width - 1,
      y = 1 - (2 * (event.clientY - frame.top)) / frame.height;
    this.camera.updateMatrixWorld();
    caster.setFromCamera(new THREE.Vector2(x, y), this.camera);
    const drawn = { [CUBE]: true, [SHAPE]: true, [LIQUID]: this.terrain.liquids.visible };
    const sliced = (region) => region?.type.volume && region.type.shown && this.regions.paint.visible;
    const stops = (...cell) =>
      drawn[lookAt(...cell)] ||
      (cell[1] === this.cut && this.cut < SIZE_Y - 1 && sliced(this.survey?.regionAt(...cell)));
    return (
      castRay(caster.ray, this.cut, stops) ?? castRay(caster.ray, this.cut, (...cell) => lookAt(...cell) === UNLOADED)
    );
  }

  pointAt(hit) {
    const key = hit && `${hit.cell} ${hit.before}`;
    if (key === this.pointed) return;
    this.pointed = key;
    const { region, sections } = hit ? inspect(hit, this.survey, this.cut) : { region: null, sections: [] };
    showDetails(sections);
    this.regions.pointAt(region);
    refill(this.cursor, rimmedLines(hit ? boxEdges(hit.cell, hit.cell, COLORS.cross) : [], 1.5, { depthTest: false }));
    this.redraw();
  }

  redraw() {
    this.pendingFrame ??= requestAnimationFrame(() => this.draw());
  }

  // The depth range follows the camera, so that paint a fiftieth of a cell thick shows at any distance.
  draw() {
    this.pendingFrame = null;
    const distance = this.camera.position.distanceTo(this.controls.target);
    this.camera.near = Math.max(distance / 50, 0.05);
    this.camera.far = 2 * (distance + Math.hypot(...DATA.size)) + 100;
    this.camera.updateProjectionMatrix();
    this.renderer.render(this.scene, this.camera);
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
