// Paths, their edits and their routes. What the terrain hides of them shows through it faintly.
const paths = list(DATA.paths).map((path) => ({
  ...path,
  steps: path.steps.map(([action, ...at]) => ({ action, cell: at.slice(0, 3), feet: at.slice(3) })),
  edits: list(path.edits).map(([action, step, ...cell]) => ({ action, step, cell })),
  route: list(path.route),
  shown: true,
}));

const aboveFeet = ({ feet: [x, y, z], cell }) => [x, y + (lookAt(...cell) === LIQUID ? 1.1 : 0.5), z];

// A step with a steep rise or drop bends over the ledge, as the body does.
function stepSegments(before, step) {
  const [from, to] = [aboveFeet(before), aboveFeet(step)],
    color = actionColor(step.action);
  const across = Math.hypot(to[0] - from[0], to[2] - from[2]);
  if (across > 1.01 || Math.abs(to[1] - from[1]) <= 1.01) return [[from, to, color]];
  const bend = to[1] < from[1] ? [to[0], from[1], to[2]] : [from[0], to[1], from[2]];
  return [
    [from, bend, color],
    [bend, to, color],
  ];
}

// A higher `rank` is drawn over a lower one.
function xray(segments, width, rank, options = {}) {
  const hidden = thickLines(segments, width, { ...translucent(0.35), depthTest: false, ...options });
  const seen = rimmedLines(segments, width, options);
  hidden.renderOrder = 3 + 3 * rank;
  seen.children.forEach((lines) => (lines.renderOrder += 3 * rank));
  return groupOf(hidden, seen);
}

// A line of no length is a dot of the same size at every zoom.
function endDot(step, color) {
  const [x, y, z] = aboveFeet(step);
  const dot = rimmedLines([[[x, y, z], [x, y + 0.01, z], color]], 13, { depthTest: false });
  dot.children.forEach((lines) => (lines.renderOrder += 9));
  return dot;
}

function pathLines({ steps }, width) {
  const segments = steps.slice(1).flatMap((step, index) => stepSegments(steps[index], step));
  return groupOf(xray(segments, width, 2), endDot(steps[0], COLORS.start), endDot(steps.at(-1), COLORS.end));
}

const editBoxes = ({ edits }) =>
  xray(
    edits.flatMap(({ cell, action }) => boxEdges(cell, cell, actionColor(action))),
    1.5,
    1,
  );

function routeLines({ route }) {
  const segments = route.slice(1).map((cell, index) => [markAt(route[index]), markAt(cell), COLORS.route]);
  return xray(segments, 2, 1, { dashed: true, dashSize: 0.9, gapSize: 0.7 });
}

class PathView {
  lines = new THREE.Group();
  edits = new THREE.Group();
  routes = new THREE.Group();

  // The chosen agent's paths are bold, and only they show their routes.
  update(agentNumber) {
    const shown = paths.filter((path) => path.shown),
      own = (path) => path.agent === agentNumber;
    refill(this.lines, ...shown.map((path) => pathLines(path, own(path) ? 5 : 3)));
    refill(this.edits, ...shown.map(editBoxes));
    refill(this.routes, ...shown.filter(own).map(routeLines));
  }
}
