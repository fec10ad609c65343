// Where the world is seen from, and the ways to change that. Points on the screen are pixels from the view's corner.
const KEY_TURN = Math.PI / 18,
  KEY_PAN = 40,
  KEY_ZOOM = 1.2;

// The box round all that is drawn up to layer `top`, and round the trips; the whole box if that is nothing.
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
  const ends = failures.flatMap(({ from, goalCells }) => [from, ...goalCells]);
  for (const cell of ends) if (inBox(...cell)) include(...cell);
  return low.some((n, axis) => n > high[axis]) ? { low: high, high: low } : { low, high };
}

class Camera {
  lens = new THREE.PerspectiveCamera(32);

  constructor(canvas, onChange) {
    this.canvas = canvas;
    this.controls = new THREE.OrbitControls(this.lens, canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", onChange);
  }

  get distance() {
    return this.lens.position.distanceTo(this.controls.target);
  }

  // The size of a pixel at a distance of 1.
  get pixel() {
    return (2 * Math.tan((this.lens.fov / 360) * Math.PI)) / Math.max(this.canvas.clientHeight, 1);
  }

  // The depth range follows the camera, so that paint a fiftieth of a cell thick shows at any distance.
  refresh() {
    this.lens.aspect = this.canvas.clientWidth / Math.max(this.canvas.clientHeight, 1);
    this.lens.near = Math.max(this.distance / 50, 0.05);
    this.lens.far = 2 * (this.distance + Math.hypot(...DATA.size)) + 100;
    this.lens.updateProjectionMatrix();
    this.lens.updateMatrixWorld();
  }

  project(point) {
    const { x, y, z } = vector(point).project(this.lens);
    return {
      x: ((1 + x) * this.canvas.clientWidth) / 2,
      y: ((1 - y) * this.canvas.clientHeight) / 2,
      inView: [x, y, z].every((n) => Math.abs(n) <= 1),
    };
  }

  rayThrough({ x, y }) {
    const caster = new THREE.Raycaster(),
      { clientWidth, clientHeight } = this.canvas;
    caster.setFromCamera(new THREE.Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.lens);
    return caster.ray;
  }

  // Looks down from one side at what the box holds, from as near as shows all of it.
  reset(top) {
    const back = new THREE.Vector3(0.4, 0.85, 1).normalize(),
      right = new THREE.Vector3(0, 1, 0).cross(back).normalize();
    const up = back.clone().cross(right),
      slope = 0.93 * Math.tan((this.lens.fov / 360) * Math.PI);
    const { low, high } = occupiedBox(top);
    const corners = boxEdges(low, high)
      .flatMap((edge) => edge.slice(0, 2))
      .map(vector);
    // Along one axis of the screen: where the camera is when two sides of its view just touch the box.
    const fit = (axis, spread) => {
      const [ahead, behind] = [1, -1].map((sign) =>
        Math.max(...corners.map((p) => sign * p.dot(axis) + spread * p.dot(back))),
      );
      return { offset: (ahead - behind) / 2, distance: (ahead + behind) / (2 * spread) };
    };
    const across = fit(right, slope * this.lens.aspect),
      upward = fit(up, slope);
    const aside = right.multiplyScalar(across.offset).addScaledVector(up, upward.offset);
    const centre = vector(low).lerp(vector(high), 0.5);
    this.controls.target.copy(aside).addScaledVector(back, centre.dot(back));
    this.lens.position.copy(aside).addScaledVector(back, Math.max(across.distance, upward.distance));
    this.controls.maxDistance = 10 * Math.hypot(...DATA.size);
    this.controls.update();
  }

  shift(by) {
    this.controls.target.add(by);
    this.lens.position.add(by);
    this.controls.update();
  }

  centreOn(point) {
    this.shift(vector(point).sub(this.controls.target));
  }

  // These three go by presses of a key.
  pan(right, up) {
    const by = new THREE.Vector3(right, up, 0).multiplyScalar(KEY_PAN * this.pixel * this.distance);
    this.shift(by.applyQuaternion(this.lens.quaternion));
  }

  orbit(right, up) {
    const polar = Math.max(0.01, Math.min(this.controls.getPolarAngle() - up * KEY_TURN, Math.PI - 0.01));
    this.moveTo(this.distance, polar, this.controls.getAzimuthalAngle() + right * KEY_TURN);
  }

  zoom(closer) {
    const distance = Math.max(this.distance / KEY_ZOOM ** closer, 1);
    this.moveTo(distance, this.controls.getPolarAngle(), this.controls.getAzimuthalAngle());
  }

  moveTo(distance, polar, azimuth) {
    this.lens.position.setFromSphericalCoords(distance, polar, azimuth).add(this.controls.target);
    this.controls.update();
  }
}
