// Appended to a page by browser_spec.lua. It uses the controls as a person would, and reports what came of it.
function drive() {
  const canvas = byId("view"),
    gl = viewer.renderer.getContext(),
    report = {};

  function picture() {
    viewer.draw();
    const pixels = new Uint32Array(canvas.width * canvas.height);
    gl.readPixels(0, 0, canvas.width, canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
    return pixels;
  }
  function changedBy(action) {
    const before = picture();
    action();
    return picture().filter((pixel, at) => pixel !== before[at]).length;
  }
  function set(id, value) {
    byId(id).value = value;
    for (const type of ["input", "change"]) byId(id).dispatchEvent(new Event(type));
  }
  function send(Kind, type, point, fields) {
    const { x, y } = new THREE.Vector3(...point.map((n, axis) => n - DATA.min[axis] + 0.5)).project(viewer.camera);
    const frame = canvas.getBoundingClientRect();
    const place = {
      clientX: frame.left + ((1 + x) * frame.width) / 2,
      clientY: frame.top + ((1 - y) * frame.height) / 2,
    };
    canvas.dispatchEvent(new Kind(type, { bubbles: true, pointerType: "mouse", ...place, ...fields }));
  }
  function detailsAt(point) {
    send(PointerEvent, "pointermove", point);
    const text = byId("details").innerText;
    send(PointerEvent, "pointerleave", point);
    return text;
  }

  report.panel = document.querySelector("aside").innerText;
  report.layers = {};
  for (const row of byId("layers").children) {
    report.layers[row.textContent] = changedBy(() => row.click());
    row.click();
  }

  const dirt = [...byId("materials").children].find((row) => row.textContent === "dirt");
  report.material = changedBy(() => dirt.click());
  const bare = picture();
  const count = (color) =>
    bare.filter((pixel) => bytesOf(color).every((n, at) => Math.abs(((pixel >> (8 * at)) & 255) - n) < 6)).length;
  report.pathPixels = Object.fromEntries(
    ["walk", "fall", "dig", "swim"].map((action) => [action, count(actionColor(action))]),
  );
  dirt.click();

  report.pointed = { hostile: detailsAt([19, 0.5, 9]), step: detailsAt([19, 0.5, 5]), wall: detailsAt([4, 4.5, 2]) };
  report.cut = changedBy(() => set("cut", 1));
  report.pointed.cutWall = detailsAt([4, 1.5, 2]);
  report.agent = changedBy(() => set("agent", "bird"));
  report.birdTypes = byId("types").innerText;
  report.pointed.air = detailsAt([-2, 1.5, 2]);

  report.zoom = changedBy(() => send(WheelEvent, "wheel", [8, 0, 5], { deltaY: -300 }));
  // A made-up pointer cannot be captured.
  canvas.setPointerCapture = canvas.releasePointerCapture = () => {};
  report.orbit = changedBy(() => {
    send(PointerEvent, "pointerdown", [8, 0, 5], { buttons: 1 });
    send(PointerEvent, "pointermove", [14, 0, 5], { buttons: 1 });
    send(PointerEvent, "pointerup", [14, 0, 5]);
  });
  report.markup = window.ran !== undefined || document.images.length > 0;
  report.requests = performance.getEntriesByType("resource").length;
  return report;
}

function attempt() {
  try {
    return drive();
  } catch (error) {
    return { error: `${byId("failure").textContent} ${error.stack}` };
  }
}
document.documentElement.textContent = `REPORT${JSON.stringify(attempt()).replace(/[<>&]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`)}END`;
