// Names beside the paths, and beside the ends of the searches that failed.
const LABEL_GAP = 10;

class Labels {
  visible = true;
  items = [];

  update(byPath) {
    const label = (text, point, color) => {
      const node = element("span", "label", text);
      node.style.setProperty("--color", color);
      return { node, point };
    };
    // Each name is at another share of its path's length, since paths often have the same ends.
    const nameOf = ({ name, steps, color }, index, shown) => {
      const share = (index + 1) / (shown.length + 1);
      return label(name, aboveFeet(steps[Math.floor(share * steps.length)]), byPath ? color : COLORS.end);
    };
    const endsOf = ({ from, goalCells, reason }) => [
      label(reason === "bad_start" ? `start: ${reason}` : "start", middle(from), COLORS.start),
      ...goalCells
        .slice(0, MOST_LISTED_GOALS)
        .map((cell) => label(reason === "bad_start" ? "goal" : `goal: ${reason}`, middle(cell), COLORS.end)),
    ];
    const all = [
      ...(paths.length > 1 ? paths.filter(isShown).map(nameOf) : []),
      ...failures.filter(isShown).flatMap(endsOf),
    ];
    // Several agents may have failed on one trip.
    this.items = [...new Map(all.map((item) => [`${item.point} ${item.node.textContent}`, item])).values()];
    byId("labels").replaceChildren(...this.items.map(({ node }) => node));
  }

  // Labels of one point stand above each other.
  place(camera) {
    const holder = byId("labels"),
      stacked = new Map();
    holder.hidden = !this.visible;
    for (const { node, point } of this.items) {
      const { x, y, inView } = camera.project(point),
        below = stacked.get(String(point)) ?? 0;
      stacked.set(String(point), below + 1);
      node.hidden = !inView;
      const half = node.offsetWidth / 2;
      node.style.left = `${Math.max(half, Math.min(x, camera.canvas.clientWidth - half))}px`;
      node.style.top = `${y - LABEL_GAP}px`;
      node.style.transform = `translate(-50%, ${-100 * (below + 1)}%)`;
    }
  }
}
