// What is under the pointer. The ray walks the cells, which costs the same however many faces are drawn.
// A hit is the `cell` that is pointed at, the `place` whose region is meant, and the `zones` that the ray crossed.

// Lines and dots are too thin to hit, so they count from this many pixels away.
const MARK_REACH = 6;

const vector = (point) => new THREE.Vector3(...point);

// The first cell where stops(cell) holds, the cell that the ray left to enter it, and how far the ray went.
function castRay(ray, stops) {
  const start = distanceToBox(ray, { min: [0, 0, 0], max: DATA.size.map((n) => n - 1) });
  if (start === Infinity) return null;
  const direction = ray.direction.toArray(),
    origin = ray.origin.toArray();
  const cellAt = (distance) => origin.map((n, axis) => Math.floor(n + distance * direction[axis]));
  let before = cellAt(start - 1e-4),
    distance = start;
  const cell = cellAt(start + 1e-4);
  const next = cell.map((n, axis) =>
    direction[axis] === 0 ? Infinity : (n + (direction[axis] > 0 ? 1 : 0) - origin[axis]) / direction[axis],
  );
  while (inBox(...cell)) {
    if (stops(cell)) return { cell, before, distance };
    distance = Math.min(...next);
    const axis = next.indexOf(distance);
    before = [...cell];
    cell[axis] += Math.sign(direction[axis]);
    next[axis] += Math.abs(1 / direction[axis]);
  }
  return null;
}

function distanceToBox(ray, { min, max }) {
  const box = new THREE.Box3(vector(min), vector(max).addScalar(1));
  if (box.containsPoint(ray.origin)) return 0;
  return ray.intersectBox(box, new THREE.Vector3())?.distanceTo(ray.origin) ?? Infinity;
}

// A mark is a line between two `points`, each of which stands for one of its `places`. With `xray`, it shows through
// the terrain.
const pointMark = (point, place) => ({ points: [point, raised(point, 0.01)], places: [place, place] });
const worldLinkMark = ({ from, to }) => ({ points: [middle(from), middle(to)], places: [from, to] });

// The place of the mark that is nearest to the ray. `pixel` is a pixel's size at a distance of 1.
function markedPlace(ray, marks, pixel, depth) {
  const onRay = new THREE.Vector3(),
    onMark = new THREE.Vector3();
  let least = MARK_REACH,
    place = null;
  for (const { points, places, xray } of marks) {
    const [from, to] = points.map(vector);
    const gap = Math.sqrt(Math.max(ray.distanceSqToSegment(from, to, onRay, onMark), 0));
    const distance = onRay.distanceTo(ray.origin),
      pixels = gap / (distance * pixel);
    if (pixels < least && (xray || distance <= depth)) {
      least = pixels;
      place = places[onMark.distanceTo(from) < onMark.distanceTo(to) ? 0 : 1];
    }
  }
  return place;
}

// Pointing at a block means the place in front of it or on it, unless the agent can only be in it, as a digger can.
function placeFor({ cell, before }, survey, cut) {
  const isBlock = lookAt(...cell) === CUBE,
    above = raised(cell, 1);
  // Where the cut goes through a wall, the top that shows is no floor.
  const isSliced = cell[1] === cut && lookAt(...above) === CUBE;
  if (isSliced && sameCell(before, above)) return cell;
  const outer = [before, above].filter((place) => lookAt(...place) !== CUBE);
  const found = (isBlock ? [...outer, cell] : [cell, ...outer]).find((place) => survey?.regionAt(...place));
  if (found || !isBlock) return found ?? cell;
  return outer.find((place) => inBox(...place)) ?? before;
}

// `view` has the parts that are drawn, and says which of them are shown.
function pick(ray, pixel, view) {
  const { terrain, regions, survey, cut } = view;
  const crossed = (features, object) =>
    object.visible ? features.filter((feature) => distanceToBox(ray, feature) < Infinity) : [];
  const [nearZones, nearObstacles] = [crossed(zones, view.zones), crossed(obstacles, view.obstacles)];
  const drawn = { [CUBE]: true, [SHAPE]: true, [LIQUID]: terrain.liquids.visible };
  const within = (features) => (cell) => features.some((feature) => holds(feature, cell));
  const isSolid = (cell) => cell[1] <= cut && (drawn[lookAt(...cell)] || within(nearObstacles)(cell));
  const isPainted = (cell) => view.paths.outlines(cell) || (cell[1] <= cut && regions.paintsInAir(cell, cut));
  const isUnloaded = (cell) => cell[1] <= cut && terrain.unloaded.visible && lookAt(...cell) === UNLOADED;

  // What can be seen through counts only where nothing lies behind it.
  const surface = castRay(ray, (cell) => isSolid(cell) || isPainted(cell));
  const isHazy = (cell) => isUnloaded(cell) || within(nearZones)(cell) || within(nearObstacles)(cell);
  const haze = surface ? null : castRay(ray, isHazy);
  const depth = surface?.distance ?? Infinity;
  const inFront = nearZones.filter((zone) => distanceToBox(ray, zone) <= depth + 1e-3);

  const ground = surface && { cell: surface.cell, place: placeFor(surface, survey, cut), zones: inFront };
  const links = view.worldLinks.visible ? worldLinks.map(worldLinkMark) : [];
  // A cross or an arrow over its own region must not keep the pointer from the cells behind it.
  const groundRegion = ground && survey?.regionAt(...ground.place);
  const regionMarks = [...regions.marks()].filter(({ places }) => survey.regionAt(...places[0]) !== groundRegion);
  const place = markedPlace(ray, [...view.paths.marks(), ...links, ...regionMarks], pixel, depth);
  if (!place) return ground ?? (haze && { cell: haze.cell, place: haze.cell, zones: inFront });

  const floor = raised(place, -1),
    isBare = materialAt(...place).look === EMPTY && !view.paths.outlines(place) && !within(obstacles)(place);
  return { cell: isBare && lookAt(...floor) === CUBE ? floor : place, place, zones: inFront };
}
