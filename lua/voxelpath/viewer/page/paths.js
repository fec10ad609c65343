// Paths, their edits and their routes, and the searches that failed. What the terrain hides of them shows through it
// faintly.
const paths = list(DATA.paths).map((path, index, all) => {
  // Paths through the same cells run side by side.
  const aside = (index - (all.length - 1) / 2) * Math.min(0.25, 0.7 / all.length);
  return {
    ...path,
    steps: path.steps.map(([action, x, y, z, ...feet]) => ({ action, cell: [x, y, z], feet, aside })),
    edits: list(path.edits).map(([action, step, ...cell]) => ({ action, step, cell })),
    route: list(path.route),
    color: pathColor(index),
    shown: true,
  };
});
const failures = list(DATA.failures).map((failure) => ({
  ...failure,
  goalCells: failure.goals.filter(({ cell }) => cell).map(({ cell }) => cell),
  shown: true,
}));
const isShown = ({ shown }) => shown;

const aboveFeet = ({ feet: [x, y, z], cell, aside }) => [
  x + aside,
  y + aside / 2 + (lookAt(...cell) === LIQUID ? 1.1 : 0.5),
  z + aside,
];

// A step with a steep rise or drop bends over the ledge, as the body does.
function stepSegments(before, step, color) {
  const [from, to] = [aboveFeet(before), aboveFeet(step)];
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
function dots(points, color) {
  const group = rimmedLines(
    points.map((point) => [point, raised(point, 0.01), color]),
    13,
    { depthTest: false },
  );
  group.children.forEach((lines) => (lines.renderOrder += 9));
  return group;
}

function pathLines({ steps, color }, width, byPath) {
  const segments = steps
    .slice(1)
    .flatMap((step, index) => stepSegments(steps[index], step, byPath ? color : actionColor(step.action)));
  return groupOf(
    xray(segments, width, 2),
    dots([aboveFeet(steps[0])], COLORS.start),
    dots([aboveFeet(steps.at(-1))], COLORS.end),
  );
}

const failureDots = ({ from, goalCells }) =>
  groupOf(dots([middle(from)], COLORS.start), dots(goalCells.map(middle), COLORS.end));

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
  update(agentNumber, byPath) {
    const shown = paths.filter(isShown),
      own = (path) => path.agent === agentNumber;
    refill(
      this.lines,
      ...shown.map((path) => pathLines(path, own(path) ? 5 : 3, byPath)),
      ...failures.filter(isShown).map(failureDots),
    );
    refill(this.edits, ...shown.map(editBoxes));
    refill(this.routes, ...shown.filter(own).map(routeLines));
    this.edited = new Set(shown.flatMap((path) => path.edits.map(({ cell }) => String(cell))));
  }

  outlines(cell) {
    return this.edits.visible && this.edited.has(String(cell));
  }

  // The lines and the dots, for the pointer.
  *marks() {
    for (const { steps } of paths.filter(isShown)) {
      for (const [index, step] of steps.entries()) {
        const before = steps[Math.max(index - 1, 0)];
        for (const [from, to] of stepSegments(before, step)) {
          yield { points: [from, to], places: [before.cell, step.cell], xray: true };
        }
      }
    }
    for (const { from, goalCells } of failures.filter(isShown)) {
      for (const cell of [from, ...goalCells]) yield { ...pointMark(middle(cell), cell), xray: true };
    }
  }
}
