// Appended to a page by browser_spec.lua, to read what the page shows. Points are in the world's coordinates.
const settled = () =>
  viewer.pendingFrame == null ? Promise.resolve() : new Promise(requestAnimationFrame).then(settled);

function picture() {
  const { width, height } = viewer.canvas,
    gl = viewer.renderer.getContext(),
    pixels = new Uint32Array(width * height);
  viewer.draw();
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
  return pixels;
}

let remembered;
const remember = () => void (remembered = picture());
const changedPixels = () => picture().filter((pixel, at) => pixel !== remembered[at]).length;

function countPixels(colors) {
  const pixels = picture();
  const isNear = (pixel, rgb) => rgb.every((n, at) => Math.abs(((pixel >> (8 * at)) & 255) - n) < 6);
  return colors.map(bytesOf).map((rgb) => pixels.filter((pixel) => isNear(pixel, rgb)).length);
}

function screenPoint(point) {
  const { x, y } = viewer.camera.project(point.map((n, axis) => n - DATA.min[axis] + 0.5)),
    { left, top } = viewer.canvas.getBoundingClientRect();
  return { x: left + x, y: top + y };
}

function centreOf(id) {
  const { x, y, width, height } = byId(id).getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

const textOf = (id) => (byId(id).checkVisibility() ? byId(id).innerText : "");
const rowOf = (id, name) => [...byId(id).children].find((row) => row.innerText.split("\n")[0] === name);
const toggle = (id, name) => rowOf(id, name).click();

function set(id, value) {
  byId(id).value = value;
  for (const type of ["input", "change"]) byId(id).dispatchEvent(new Event(type));
}

// The legend's colours, by the text beside them.
const legend = (id) =>
  Object.fromEntries(
    [...byId(id).querySelectorAll(".swatch:not([hidden])")].map((mark) => [
      mark.nextSibling.textContent,
      mark.style.getPropertyValue("--color"),
    ]),
  );

// Has the page take every control at its word. That changes nothing if they and the picture agree.
function applyControls() {
  const values = [...document.querySelectorAll("select, [type=range]")].map(({ id, value }) => [id, value]);
  for (const box of document.querySelectorAll("[type=checkbox]")) box.dispatchEvent(new Event("change"));
  for (const [id, value] of values) set(id, value);
}

// How many pixels lie between the details and the nearest corner of a cell. It is below 0 if they overlap.
function roomBesideDetails(cell) {
  const box = byId("details").getBoundingClientRect();
  const corner = (bits) => cell.map((n, axis) => n - 0.5 + ((bits >> axis) & 1));
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map(corner).map(screenPoint);
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  return Math.max(
    box.left - Math.max(...xs),
    Math.min(...xs) - box.right,
    box.top - Math.max(...ys),
    Math.min(...ys) - box.bottom,
  );
}
