// Builders of three.js objects. The cut-away is a clipping plane, so moving it rebuilds none of the terrain.
const cutPlane = new THREE.Plane(new THREE.Vector3(0, -1, 0), SIZE_Y + 1);
const CLIPPED = { clippingPlanes: [cutPlane] };

// Light is baked into the vertices: by the way a face looks, in the order of FACES, and by the blocks at each corner.
const FACE_LIGHT = [0.76, 0.7, 1, 0.55, 0.86, 0.66];
const CORNER_LIGHT = [1, 0.86, 0.76, 0.66];
const LINEAR = Float32Array.from({ length: 256 }, (_, byte) => new THREE.Color(byte).b);

// Repeats once a cell, so that cells can be counted on merged faces.
const cellTexture = (() => {
  const side = 32,
    texels = new Uint8Array(side * side * 4).fill(255);
  for (let at = 0; at < side * side; at++) {
    if (at % side === 0 || at < side) texels.fill(195, at * 4, at * 4 + 3);
  }
  return Object.assign(new THREE.DataTexture(texels, side, side), {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    generateMipmaps: true,
    needsUpdate: true,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
  });
})();

const surfaceMaterial = (options) =>
  new THREE.MeshBasicMaterial({ vertexColors: true, map: cellTexture, ...CLIPPED, ...options });
const translucent = (opacity) => ({ transparent: true, opacity, depthWrite: false });

// Collects axis-aligned rectangles into one mesh.
class Quads {
  positions = [];
  colors = [];
  uvs = [];
  indices = [];

  // The given face of the box from `low` to `high`. `corners` holds two bits of shadow for each corner.
  face(face, low, high, rgb, corners = 0) {
    const axis = face >> 1,
      u = (axis + 1) % 3,
      v = (axis + 2) % 3,
      first = this.positions.length / 3;
    const point = [0, 0, 0],
      shadow = (corner) => (corners >> (2 * corner)) & 3;
    point[axis] = face & 1 ? low[axis] : high[axis];
    for (let corner = 0; corner < 4; corner++) {
      point[u] = corner & 1 ? high[u] : low[u];
      point[v] = corner & 2 ? high[v] : low[v];
      const light = FACE_LIGHT[face] * CORNER_LIGHT[shadow(corner)];
      this.positions.push(point[0], point[1], point[2]);
      this.uvs.push(point[u], point[v]);
      for (const byte of rgb) this.colors.push(LINEAR[(byte * light) | 0] * 65535);
    }
    const order = shadow(0) + shadow(3) > shadow(1) + shadow(2) ? [0, 1, 2, 1, 3, 2] : [0, 1, 3, 0, 3, 2];
    for (const corner of face & 1 ? order.reverse() : order) this.indices.push(first + corner);
  }

  box(low, high, rgb) {
    for (let face = 0; face < 6; face++) this.face(face, low, high, rgb);
  }

  addTo(group, material) {
    if (this.indices.length === 0) return;
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("position", new THREE.BufferAttribute(new Float32Array(this.positions), 3));
    geometry.setAttribute("uv", new THREE.BufferAttribute(new Float32Array(this.uvs), 2));
    geometry.setAttribute("color", new THREE.BufferAttribute(new Uint16Array(this.colors), 3, true));
    geometry.setIndex(this.indices);
    group.add(new THREE.Mesh(geometry, material));
  }
}

// Covers the nonzero keys of a width x height mask with rectangles of one key each, and clears it.
function eachRectangle(mask, width, height, visit) {
  const rowMatches = (start, length, key) => {
    for (let at = start; at < start + length; at++) if (mask[at] !== key) return false;
    return true;
  };
  for (let at = 0; at < width * height; at++) {
    const key = mask[at];
    if (key === 0) continue;
    const u = at % width,
      v = (at - u) / width;
    let across = 1,
      down = 1;
    while (u + across < width && mask[at + across] === key) across++;
    while (v + down < height && rowMatches(at + down * width, across, key)) down++;
    for (let row = 0; row < down; row++) mask.fill(0, at + row * width, at + row * width + across);
    visit(key, u, v, across, down);
  }
}

// `segments` holds [from, to, color] for each line. Widths are in pixels.
function thickLines(segments, width, options = {}) {
  if (segments.length === 0) return new THREE.Group();
  const geometry = new THREE.LineSegmentsGeometry();
  geometry.setPositions(segments.flatMap(([from, to]) => [...from, ...to]));
  geometry.setColors(segments.flatMap(([, , color]) => [...bytesOf(color), ...bytesOf(color)].map((n) => LINEAR[n])));
  const lines = new THREE.LineSegments2(
    geometry,
    new THREE.LineMaterial({ vertexColors: true, linewidth: width, ...options }),
  );
  return options.dashed ? lines.computeLineDistances() : lines;
}

// Lines with a dark rim, which can be told from any ground.
function rimmedLines(segments, width, options = {}) {
  const dark = segments.map(([from, to]) => [from, to, COLORS.outline]);
  const rim = thickLines(dark, width + 2.5, { ...translucent(0.8), ...options });
  const core = thickLines(segments, width, { ...translucent(1), ...options });
  rim.renderOrder = 4;
  core.renderOrder = 5;
  return groupOf(rim, core);
}

// The twelve edges of the box that holds both cells.
function boxEdges(min, max, color) {
  const corner = (bits) => [0, 1, 2].map((axis) => ((bits >> axis) & 1 ? max[axis] + 1 : min[axis]));
  return [0, 1, 2, 3, 4, 5, 6].flatMap((bits) =>
    [1, 2, 4].filter((bit) => !(bits & bit)).map((bit) => [corner(bits), corner(bits | bit), color]),
  );
}

// One cone for each [from, to], halfway along and pointing at `to`.
function arrowheads(spans, size, color) {
  const material = new THREE.MeshBasicMaterial({ color, ...CLIPPED });
  const cones = new THREE.InstancedMesh(new THREE.ConeGeometry(0.36 * size, size, 8), material, spans.length);
  const up = new THREE.Vector3(0, 1, 0),
    unscaled = new THREE.Vector3(1, 1, 1);
  spans.forEach((span, index) => {
    const [from, to] = span.map((point) => new THREE.Vector3(...point));
    const turn = new THREE.Quaternion().setFromUnitVectors(up, to.clone().sub(from).normalize());
    cones.setMatrixAt(index, new THREE.Matrix4().compose(from.lerp(to, 0.5), turn, unscaled));
  });
  return cones;
}

function groupOf(...children) {
  const group = new THREE.Group();
  for (const child of children) group.add(child);
  return group;
}

// Replaces what a group holds, and frees the graphics memory of the old contents.
function refill(group, ...children) {
  group.traverse((object) => {
    object.geometry?.dispose();
    object.material?.dispose();
    if (object.isInstancedMesh) object.dispose();
  });
  group.clear();
  for (const child of children) group.add(child);
}

// A level picture of the whole box, one texel a cell.
class Slice {
  constructor(options) {
    this.texels = new Uint8Array(SIZE_X * SIZE_Z * 4);
    this.texture = new THREE.DataTexture(this.texels, SIZE_X, SIZE_Z);
    this.texture.colorSpace = THREE.SRGBColorSpace;
    const geometry = new THREE.PlaneGeometry(SIZE_X, SIZE_Z).rotateX(Math.PI / 2).translate(SIZE_X / 2, 0, SIZE_Z / 2);
    const material = new THREE.MeshBasicMaterial({
      map: this.texture,
      alphaTest: 0.01,
      side: THREE.BackSide,
      ...options,
    });
    this.mesh = new THREE.Mesh(geometry, material);
  }

  // rgbaAt(x, z) gives a texel, or nothing for a hole.
  paint(height, rgbaAt) {
    this.texels.fill(0);
    for (let z = 0; z < SIZE_Z; z++) {
      for (let x = 0; x < SIZE_X; x++) {
        const rgba = rgbaAt(x, z);
        if (rgba) this.texels.set(rgba, 4 * (x + SIZE_X * z));
      }
    }
    this.texture.needsUpdate = true;
    this.mesh.position.y = height;
  }
}
