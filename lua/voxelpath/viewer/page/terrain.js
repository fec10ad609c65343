// The cells as meshes: only exposed faces, merged into rectangles, in sections that the camera can cull.
const SECTION = 64;
const STRIDES = [1, SIZE_X, SIZE_X * SIZE_Y];

function eachSection(visit) {
  for (let z = 0; z < SIZE_Z; z += SECTION) {
    for (let y = 0; y < SIZE_Y; y += SECTION) {
      for (let x = 0; x < SIZE_X; x += SECTION) {
        const low = [x, y, z];
        visit(
          low,
          low.map((n, axis) => Math.min(n + SECTION, DATA.size[axis])),
        );
      }
    }
  }
}

function eachCell(low, high, visit) {
  for (let z = low[2]; z < high[2]; z++) {
    for (let y = low[1]; y < high[1]; y++) {
      for (let x = low[0]; x < high[0]; x++) visit(x, y, z, cellIndex(x, y, z));
    }
  }
}

// Two bits for each corner of a face: how many cubes crowd it, in the layer of cells that the face looks into.
function cornerShadows(cell, face) {
  const axis = face >> 1,
    u = (axis + 1) % 3,
    v = (axis + 2) % 3,
    probe = [0, 0, 0];
  probe[axis] = cell[axis] + FACES[face][axis];
  function cube(du, dv) {
    probe[u] = cell[u] + du;
    probe[v] = cell[v] + dv;
    return lookAt(probe[0], probe[1], probe[2]) === CUBE ? 1 : 0;
  }
  let shadows = 0;
  for (let corner = 0; corner < 4; corner++) {
    const du = corner & 1 ? 1 : -1,
      dv = corner & 2 ? 1 : -1,
      sides = cube(du, 0) + cube(0, dv);
    shadows |= (sides === 2 ? 3 : sides + cube(du, dv)) << (2 * corner);
  }
  return shadows;
}

// Fills `mask` with the material and shadows of each exposed face in one layer of a section.
function maskLayer(mask, face, layer, low, high) {
  const axis = face >> 1,
    u = (axis + 1) % 3,
    v = (axis + 2) % 3,
    ahead = FACES[face][axis],
    cell = [0, 0, 0];
  const atEdge = layer + ahead < 0 || layer + ahead >= DATA.size[axis];
  const toNeighbour = ahead * STRIDES[axis],
    strideU = STRIDES[u],
    firstU = low[u],
    endU = high[u];
  cell[axis] = layer;
  for (let j = low[v], slot = 0; j < high[v]; j++) {
    let at = layer * STRIDES[axis] + j * STRIDES[v] + firstU * strideU;
    for (let i = firstU; i < endU; i++, slot++, at += strideU) {
      const look = looks[cells[at]];
      if (look === EMPTY || look === SHAPE) continue;
      const beyond = atEdge ? EMPTY : looks[cells[at + toNeighbour]];
      if (beyond === CUBE || beyond === look) continue;
      cell[u] = i;
      cell[v] = j;
      mask[slot] = (cells[at] << 8) | (look === CUBE ? cornerShadows(cell, face) : 0);
    }
  }
}

function addFaces(quadsByLook, low, high) {
  const mask = new Uint32Array(SECTION * SECTION);
  for (let face = 0; face < 6; face++) {
    const axis = face >> 1,
      u = (axis + 1) % 3,
      v = (axis + 2) % 3,
      from = [0, 0, 0],
      to = [0, 0, 0];
    for (let layer = low[axis]; layer < high[axis]; layer++) {
      maskLayer(mask, face, layer, low, high);
      eachRectangle(mask, high[u] - low[u], high[v] - low[v], (key, i, j, across, down) => {
        const material = materials[key >> 8];
        [from[axis], from[u], from[v]] = [layer, low[u] + i, low[v] + j];
        [to[axis], to[u], to[v]] = [layer + 1, from[u] + across, from[v] + down];
        quadsByLook[material.look].face(face, from, to, material.rgb, key & 255);
      });
    }
  }
}

// A material that fills nothing, such as a ladder, a rope or a flower, is drawn as a small mark.
function boxesOf({ boxes, tags }, onFloor) {
  if (boxes.length > 0) return boxes;
  if (tags.includes("climb")) return [[-0.15, -0.5, -0.15, 0.15, 0.5, 0.15]];
  return [onFloor ? [-0.13, -0.5, -0.13, 0.13, -0.2, 0.13] : [-0.22, -0.22, -0.22, 0.22, 0.22, 0.22]];
}

function addShapes(quads, low, high) {
  eachCell(low, high, (x, y, z, at) => {
    if (looks[cells[at]] !== SHAPE) return;
    const material = materials[cells[at]],
      centre = middle([x, y, z]);
    for (const box of boxesOf(material, lookAt(x, y - 1, z) !== EMPTY)) {
      const side = (pick) => centre.map((n, axis) => n + pick(box[axis], box[axis + 3]));
      quads.box(side(Math.min), side(Math.max), material.rgb);
    }
  });
}

class Terrain {
  ground = new THREE.Group();
  liquids = new THREE.Group();
  unloaded = new THREE.Group();
  // The meshes are hollow, so a slice closes them where they are cut.
  caps = { [CUBE]: new Slice({}), [LIQUID]: new Slice(translucent(0.55)), [UNLOADED]: new Slice(translucent(0.22)) };

  build() {
    for (const group of [this.ground, this.liquids, this.unloaded]) refill(group);
    const layers = [
      [CUBE, this.ground, surfaceMaterial({})],
      [LIQUID, this.liquids, surfaceMaterial(translucent(0.55))],
      [UNLOADED, this.unloaded, surfaceMaterial(translucent(0.22))],
    ];
    eachSection((low, high) => {
      const quads = { [CUBE]: new Quads(), [LIQUID]: new Quads(), [UNLOADED]: new Quads() };
      addFaces(quads, low, high);
      addShapes(quads[CUBE], low, high);
      for (const [look, group, material] of layers) quads[look].addTo(group, material);
    });
    for (const [look, group] of layers) group.add(this.caps[look].mesh);
  }

  cutAt(y) {
    for (const look of [CUBE, LIQUID, UNLOADED]) {
      const texels = materials.map(({ rgb }) => [...rgb.map((byte) => byte * (look === CUBE ? 0.55 : 1)), 255]);
      const isCut = (x, z) =>
        lookAt(x, y, z) === look && (lookAt(x, y + 1, z) === look || lookAt(x, y + 1, z) === CUBE);
      this.caps[look].paint(y + 1, (x, z) => isCut(x, z) && texels[cells[cellIndex(x, y, z)]]);
    }
  }
}

// Chunk borders, drawn on the terrain's faces, and the edges of the box.
function chunkBorders() {
  const onBorder = (n, axis) => (n + DATA.min[axis]) % CHUNK === 0;
  const exposed = (x, y, z) => lookAt(x, y, z) !== CUBE;
  const points = [],
    LIFT = 0.04;
  eachCell([0, 0, 0], DATA.size, (x, y, z, at) => {
    const look = looks[cells[at]];
    if ((look !== CUBE && look !== LIQUID) || !(onBorder(x, 0) || onBorder(y, 1) || onBorder(z, 2))) return;
    FACES.forEach((normal, face) => {
      const beyond = [x + normal[0], y + normal[1], z + normal[2]];
      if (!exposed(...beyond) || lookAt(...beyond) === look) return;
      const corner = [x, y, z].map((n, axis) => n + Math.max(normal[axis], 0) + LIFT * normal[axis]);
      for (const across of [0, 1, 2]) {
        if (across === face >> 1 || !onBorder([x, y, z][across], across)) continue;
        const along = 3 - across - (face >> 1);
        points.push(...corner, ...corner.map((n, axis) => n + (axis === along ? 1 : 0)));
      }
    });
  });
  const frame = boxEdges(
    [0, 0, 0],
    DATA.size.map((n) => n - 1),
  ).flatMap(([from, to]) => [...from, ...to]);
  return groupOf(borderLines(points, 0.6), borderLines(frame, 0.2));
}

function borderLines(points, opacity) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(new Float32Array(points), 3));
  const material = new THREE.LineBasicMaterial({ color: COLORS.chunk, ...translucent(opacity), ...CLIPPED });
  return new THREE.LineSegments(geometry, material);
}

// What is laid over the cells.
function boxFeatures(features, color, opacity) {
  const quads = new Quads(),
    fill = new THREE.Group();
  for (const { min, max } of features)
    quads.box(
      min.map((n) => n - 0.03),
      max.map((n) => n + 1.03),
      bytesOf(color),
    );
  quads.addTo(fill, surfaceMaterial(translucent(opacity)));
  fill.children.forEach((mesh) => (mesh.renderOrder = 2));
  return groupOf(
    fill,
    rimmedLines(
      features.flatMap(({ min, max }) => boxEdges(min, max, color)),
      1.5,
    ),
  );
}

function worldLinkLines(links) {
  const spans = links.map(({ from, to }) => [middle(from), middle(to)]);
  const lines = rimmedLines(
    spans.map((span) => [...span, COLORS.worldLink]),
    2,
  );
  return groupOf(
    lines,
    arrowheads(
      spans.filter((_, index) => !links[index].both_ways),
      1.2,
      COLORS.worldLink,
    ),
  );
}
