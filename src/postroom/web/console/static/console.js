// Every page works without this. It asks a form's question in place, to save the server's page for that,
// and keeps the elements that have an id and data-live="SECONDS" up to date.
"use strict";

document.addEventListener("submit", (event) => {
  const question = event.target.elements._question?.value;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("formdata", (event) => event.formData.delete("_question"), true);

// The form of a work item may come with what was typed on the page before.
let hasTyped = Boolean(document.getElementById("answer"));
document.addEventListener("input", (event) => (hasTyped ||= event.target.form?.method === "post"));

// Changes only the nodes that differ, so that focus, scrolling and what is typed stay as they are.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const identity = (node) => `${node.nodeName} ${node.getAttribute?.("href")} ${node.getAttribute?.("action")}`;
  if (old.nodeType !== Node.ELEMENT_NODE || identity(old) !== identity(fresh)) return old.replaceWith(fresh);
  // A button must not come to mean something else under the user's finger.
  if (old.nodeName === "FORM" && old.contains(document.activeElement)) return;
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

// A child with a data-key is only ever patched into the fresh one with that key. Others pair up in order.
function patchChildren(old, fresh) {
  const keys = new Set([...fresh.children].map((node) => node.dataset.key));
  const keyed = new Map();
  for (const node of old.querySelectorAll(":scope > [data-key]")) {
    if (keys.has(node.dataset.key)) keyed.set(node.dataset.key, node);
    else node.remove();
  }
  let next = old.firstChild;
  const takeNext = () => {
    const taken = next;
    next = next.nextSibling;
    return taken;
  };
  for (const node of [...fresh.childNodes]) {
    const key = node.dataset?.key;
    const match = key === undefined ? next?.dataset?.key === undefined && next : keyed.get(key);
    keyed.delete(key);
    // Moving a row would take its focus, so drop the white space that a removed one has left before it.
    while (match && next !== match && next.nodeType === Node.TEXT_NODE) takeNext().remove();
    if (match && match === next) takeNext();
    else old.insertBefore(match || node, next);
    if (match) patch(match, node);
  }
  while (next) takeNext().remove();
}

async function refresh(parts) {
  const options = { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(15000) };
  const response = await fetch(location.href, options);
  // Reloading would lose what was typed. Sending it leads to the sign-in page too, and keeps it.
  if (response.status === 401 && !hasTyped) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    if (fresh) patch(part, fresh);
  }
}

function keepLive() {
  const parts = [...document.querySelectorAll("[data-live][id]")];
  if (!parts.length) return;
  setTimeout(async () => {
    if (!document.hidden && getSelection().isCollapsed) {
      document.getElementById("stale").hidden = await refresh(parts).then(() => true, () => false);
    }
    keepLive();
  }, 1000 * (Number(parts[0].dataset.live) || 3));
}

keepLive();

// On a narrow screen the row of sections scrolls. Bring the current one into view.
const current = document.querySelector(".top nav [aria-current]");
if (current) current.closest("nav").scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;
