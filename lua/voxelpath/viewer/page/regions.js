// One agent's regions, their centres and the links between them.
const TOP = 2,
  PAINT = 0.02;
// With more volume regions than this, only those that the cut goes through are marked.
const FEW_VOLUMES = 64;
const hasManyVolumes = (types) => types.reduce((sum, type) => sum + (type.volume ? type.count : 0), 0) > FEW_VOLUMES;

// Hiding a material, such as leaves, also hides the places on it.
const hiddenSolid = (material) => material.solid && !material.shown;
const onHidden = (x, y, z) => hiddenSolid(materialAt(x, y, z)) || hiddenSolid(materialAt(x, y - 1, z));

// Paints a place on the surface that the agent uses there. `floating` collects the places that have none.
function paintPlace(quads, floating, region, x, y, z) {
  const tile = (height) => quads.face(TOP, [x, 0, z], [x + 1, height + PAINT, z + 1], region.rgb, shadowsAt(height));
  const shadowsAt = (height) => (height === y ? cornerShadows([x, y - 1, z], TOP) : 0);
  const here = materialAt(x, y, z);
  if (onHidden(x, y, z)) return;
  if (here.look === LIQUID && lookAt(x, y + 1, z) === EMPTY) return tile(y + 1);
  if (here.solid) return tile(y + 0.5 + Math.max(...here.boxes.flatMap((box) => [box[1], box[4]])));
  if (materialAt(x, y - 1, z).solid) return tile(y);
  if (!region.type.volume) paintUnsupported(quads, floating, region, [x, y, z]);
}

// A place with no floor: on the walls and ceiling that it touches, or else as a small cube.
function paintUnsupported(quads, floating, region, cell) {
  let touches = false;
  FACES.forEach((normal, face) => {
    const wall = cell.map((n, axis) => n - normal[axis]);
    if (lookAt(...wall) !== CUBE) return;
    const low = wall.map((n, axis) => n + PAINT * normal[axis]);
    quads.face(
      face,
      low,
      low.map((n) => n + 1),
      region.rgb,
    );
    touches = true;
  });
  if (touches) return;
  floating.add(cellIndex(...cell));
  quads.box(
    cell.map((n) => n + 0.32),
    cell.map((n) => n + 0.68),
    region.rgb,
  );
}

function paintRegions({ grid, regions, types }, floating) {
  const groups = new Map(types.map((type) => [type, new THREE.Group()]));
  const material = surfaceMaterial({
    ...translucent(0.8),
    polygonOffset: true,
    polygonOffsetFactor: -1,
    polygonOffsetUnits: -2,
  });
  eachSection((low, high) => {
    const quads = new Map(types.map((type) => [type, new Quads()]));
    eachCell(low, high, (x, y, z, at) => {
      const look = looks[cells[at]];
      if (grid[at] === 0 || look === CUBE) return;
      const region = regions[grid[at]];
      const inMidAir = look === EMPTY && y > 0 && cells[at - SIZE_X] === cells[at];
      if (!(inMidAir && region.type.volume)) paintPlace(quads.get(region.type), floating, region, x, y, z);
    });
    for (const type of types) quads.get(type).addTo(groups.get(type), material);
  });
  for (const group of groups.values()) group.traverse((object) => (object.renderOrder = object.isMesh ? 1 : 0));
  return groups;
}

// Marks float at head height, clear of the bumps between two centres.
// Those of a sliced volume lie on the slice, or they would be buried in it.
const markAt = ([x, y, z], region) => [x + 0.5, (region?.sliceY ?? y) + 1.2, z + 0.5];

function crossAt(region, arm) {
  const centre = markAt(region.center, region);
  const end = (axis, sign) => centre.map((n, other) => n + (other === axis ? sign * arm : 0));
  return [0, 1, 2].map((axis) => [end(axis, -1), end(axis, 1), COLORS.cross]);
}

// A link runs from centre to centre by way of one of its moves, so an arrow stands where the move is made.
function linkLines(links, width, arrowSize, options) {
  const segments = links.flatMap((link) => {
    const [start, end] = [markAt(link.start, link.from), markAt(link.end, link.to)];
    const crossing = link.oneWay ? [start, end] : [start.map((n, axis) => (n + end[axis]) / 2)];
    const points = [markAt(link.from.center, link.from), ...crossing, markAt(link.to.center, link.to)];
    return points.slice(1).map((point, index) => [points[index], point, link.oneWay ? COLORS.oneWay : COLORS.link]);
  });
  const spans = links
    .filter((link) => link.oneWay)
    .map((link) => [markAt(link.start, link.from), markAt(link.end, link.to)]);
  const lines = thickLines(segments, width, options);
  lines.renderOrder = 3;
  return groupOf(lines, arrowheads(spans, arrowSize, COLORS.oneWay));
}

// The outer faces of one region. It lies within one chunk, and so within a chunk's length of its centre.
function regionShell(survey, region) {
  const quads = new Quads(),
    shell = new THREE.Group();
  const low = region.center.map((n) => Math.max(n - CHUNK, 0));
  const high = region.center.map((n, axis) => Math.min(n + CHUNK, DATA.size[axis]));
  eachCell(low, high, (x, y, z, at) => {
    if (survey.grid[at] !== region.number) return;
    FACES.forEach(([dx, dy, dz], face) => {
      if (survey.regionAt(x + dx, y + dy, z + dz) === region) return;
      quads.face(face, [x, y, z], [x + 1, y + 1, z + 1], [255, 255, 255]);
    });
  });
  quads.addTo(shell, surfaceMaterial({ ...translucent(0.25), depthTest: false }));
  shell.children.forEach((mesh) => (mesh.renderOrder = 2));
  return shell;
}

class RegionView {
  paint = new THREE.Group();
  crosses = new THREE.Group();
  links = new THREE.Group();
  oneWayLinks = new THREE.Group();
  highlight = new THREE.Group();
  slice = new Slice(translucent(1));
  surfaces = new THREE.Group();
  markSize = Math.min(Math.max(Math.max(SIZE_X, SIZE_Z) / 140, 0.5), 1.1);

  constructor() {
    this.slice.mesh.renderOrder = 2;
    this.paint.add(this.surfaces, this.slice.mesh);
  }

  show(survey) {
    colorRegions(survey.regions);
    this.survey = survey;
    this.floating = new Set();
    this.painted = paintRegions(survey, this.floating);
    refill(this.surfaces, ...this.painted.values());
    this.pointAt(null);
  }

  // `cut` is the highest layer shown, and regions of fewer than `least` cells get no cross and no links.
  update(cut, least) {
    for (const type of this.survey.types) this.painted.get(type).visible = type.shown;
    const isCut = cut < SIZE_Y - 1;
    this.slice.paint(cut + 1 + PAINT, (x, z) => {
      const region = isCut && this.survey.regionAt(x, cut, z);
      return (
        region && region.type.volume && region.type.shown && [...region.rgb, lookAt(x, cut, z) === CUBE ? 170 : 110]
      );
    });

    const marked = this.markedRegions(cut, least);
    const shown = [...marked].flatMap((region) =>
      region.links.filter(({ from, to }) => from === region && marked.has(to)),
    );
    this.marked = [...marked];
    this.arrows = shown.filter((link) => link.oneWay);
    const arms = this.marked.flatMap((region) => crossAt(region, this.markSize));
    refill(this.crosses, rimmedLines(arms, 2));
    refill(
      this.links,
      linkLines(
        shown.filter((link) => !link.oneWay),
        1.2,
        0,
        translucent(0.6),
      ),
    );
    refill(this.oneWayLinks, linkLines(this.arrows, 1.5, 1.6 * this.markSize, translucent(0.9)));
  }

  // Whether a cell is painted although it is no surface: as a small cube, or on the slice through a volume.
  paintsInAir(cell, cut) {
    const type = this.paint.visible && this.survey?.regionAt(...cell)?.type;
    if (!type?.shown) return false;
    return type.volume ? cell[1] === cut && cut < SIZE_Y - 1 : this.floating.has(cellIndex(...cell));
  }

  // The crosses and the arrows, for the pointer.
  *marks() {
    if (!this.survey) return;
    for (const region of this.crosses.visible ? this.marked : []) {
      yield pointMark(markAt(region.center, region), region.center);
    }
    for (const { start, end, from, to } of this.oneWayLinks.visible ? this.arrows : []) {
      const tip = markAt(end, to);
      yield pointMark(
        markAt(start, from).map((n, axis) => (n + tip[axis]) / 2),
        start,
      );
    }
  }

  markedRegions(cut, least) {
    const { regions, types } = this.survey;
    const crowded = hasManyVolumes(types);
    const sliced = new Set();
    if (cut < SIZE_Y - 1)
      eachCell([0, cut, 0], [SIZE_X, cut + 1, SIZE_Z], (x, y, z) => sliced.add(this.survey.regionAt(x, y, z)));
    const marked = new Set();
    for (const region of regions.slice(1)) {
      const { type, size, center } = region;
      region.sliceY = type.volume && sliced.has(region) ? cut + 0.5 : undefined;
      if (!type.shown || size < least || !inBox(...center) || onHidden(...center)) continue;
      if (region.sliceY !== undefined || (center[1] <= cut && !(type.volume && crowded))) marked.add(region);
    }
    return marked;
  }

  pointAt(region) {
    if (region === this.pointed) return;
    this.pointed = region;
    if (!region) return refill(this.highlight);
    const links = region.links.filter(({ from, to }) => !onHidden(...from.center) && !onHidden(...to.center));
    const through = { ...translucent(1), depthTest: false };
    refill(
      this.highlight,
      regionShell(this.survey, region),
      linkLines(links, 2, 1.6 * this.markSize, through),
      rimmedLines(crossAt(region, 1.3 * this.markSize), 3, through),
    );
  }
}

// The least power of two, as its exponent, that leaves few enough regions marked to tell them apart.
function readableLeast({ regions, types }) {
  const sizes = regions
    .slice(1)
    .filter((region) => !region.type.volume && !onHidden(...region.center))
    .map((region) => region.size);
  const budget = Math.max(60, (SIZE_X * SIZE_Z) / 100);
  let exponent = hasManyVolumes(types) ? 5 : 0;
  while (exponent < 7 && sizes.filter((size) => size >= 2 ** exponent).length > budget) exponent++;
  return exponent;
}
