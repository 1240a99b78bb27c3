// Making and finding elements. Strings always become text, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  return typedById(id, HTMLElement);
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function typedById(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${kind.name} "${id}".`);
  return found;
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {Partial<HTMLButtonElement>} properties
 */
export function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

/**
 * Text to be pasted elsewhere, with a button that copies it.
 * @param {string} text
 */
export function copyable(text) {
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  });
  return element("div", { className: "copyable" }, element("pre", {}, text), copy);
}

/**
 * A name that loses its middle when it is too long, since file names differ at either end.
 * @param {string} name
 */
export function shortenedName(name) {
  const letters = [...name];
  const cut = Math.max(0, letters.length - 8);
  const head = element("span", {}, letters.slice(0, cut).join(""));
  const tail = element("span", {}, letters.slice(cut).join(""));
  return element("span", { className: "shortened", title: name }, head, tail);
}

/**
 * Follow the pointer from a press until it is released.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} move
 * @param {() => void} [release] Not called if the browser cancels the drag.
 */
export function drag(press, move, release) {
  const target = /** @type {HTMLElement} */ (press.currentTarget);
  const listening = new AbortController();
  const { signal } = listening;
  target.setPointerCapture(press.pointerId);
  target.addEventListener("pointermove", move, { signal });
  target.addEventListener("pointerup", () => release?.(), { signal });
  target.addEventListener("lostpointercapture", () => listening.abort(), { signal });
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {HTMLProgressElement} bar @param {number | null} fraction Null if it is not known. */
export function setProgress(bar, fraction) {
  // An empty bar would look stuck, so it moves until there is progress to show.
  if (!fraction) bar.removeAttribute("value");
  else bar.value = fraction;
}
