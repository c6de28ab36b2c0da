// Zooms the flowchart by buttons, keys, Ctrl with the wheel and pinching, and pans it by dragging.
// The zoom and the scrolling belong to the viewport, which a live update leaves alone.
"use strict";

function setUpViewer(viewport, buttons) {
  const LEGIBLE = 0.85;
  const STEP = 1.25;
  const chart = () => viewport.querySelector("svg");
  const natural = () => chart().viewBox.baseVal;
  const fitting = () => Math.min(1, viewport.clientWidth / natural().width, viewport.clientHeight / natural().height);
  let zoom = 1;

  // What is at the point (x, y) of the window stays there. By default that is the viewport's middle.
  function zoomTo(wanted, x, y) {
    const frame = viewport.getBoundingClientRect();
    x ??= frame.left + frame.width / 2;
    y ??= frame.top + frame.height / 2;
    const before = chart().parentNode.getBoundingClientRect();
    const next = Math.min(3, Math.max(Math.min(0.25, fitting()), wanted));
    viewport.style.setProperty("--zoom", next);
    const after = chart().parentNode.getBoundingClientRect();
    const factor = next / zoom;
    viewport.scrollBy(after.left + (x - before.left) * factor - x, after.top + (y - before.top) * factor - y);
    zoom = next;
  }

  const commands = { "+": () => zoomTo(zoom * STEP), "-": () => zoomTo(zoom / STEP), 0: () => zoomTo(fitting()) };
  buttons.hidden = false;
  buttons.addEventListener("click", (event) => commands[event.target.value]?.());
  viewport.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey) commands[event.key === "=" ? "+" : event.key]?.();
  });

  // A pinch on a touchpad arrives as the wheel with Ctrl.
  viewport.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomTo(zoom * Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), event.clientX, event.clientY);
  }, { passive: false });

  let span = 0;
  function pinch(event) {
    if (event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const [a, b] = event.touches;
    const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (event.type === "touchmove" && span) zoomTo((zoom * now) / span, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
    span = now;
  }
  for (const type of ["touchstart", "touchmove"]) viewport.addEventListener(type, pinch, { passive: false });

  // One finger scrolls by itself. A mouse drags, and a drag that began on a link does not follow it.
  let drag = null;
  viewport.addEventListener("dragstart", (event) => event.preventDefault());
  viewport.addEventListener("pointerdown", (event) => {
    const frame = viewport.getBoundingClientRect();
    const isOnScrollbar = event.clientX - frame.left > viewport.clientWidth || event.clientY - frame.top > viewport.clientHeight;
    if (event.pointerType !== "mouse" || event.button || isOnScrollbar) return;
    drag = { x: event.clientX, y: event.clientY, left: viewport.scrollLeft, top: viewport.scrollTop };
  });
  viewport.addEventListener("pointermove", (event) => {
    if (!event.buttons) drag = null;
    if (!drag) return;
    const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
    if (Math.hypot(dx, dy) > 4) viewport.setPointerCapture(event.pointerId); // the click then goes to the viewport
    if (viewport.hasPointerCapture(event.pointerId)) viewport.scrollTo(drag.left - dx, drag.top - dy);
  });

  // Begin as wide as the viewport if that can be read, with the first node in the middle of the top.
  zoomTo(Math.max(LEGIBLE, Math.min(1, viewport.clientWidth / natural().width)));
  const first = viewport.querySelector(".node").getBoundingClientRect();
  const frame = viewport.getBoundingClientRect();
  viewport.scrollTo(viewport.scrollLeft + (first.left + first.right - frame.left - frame.right) / 2, 0);
}

for (const viewer of document.querySelectorAll(".viewer")) {
  setUpViewer(viewer.querySelector(".viewport"), viewer.querySelector(".zoom"));
}
