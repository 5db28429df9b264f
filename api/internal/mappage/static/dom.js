// Makes and finds elements. Text is only ever appended as text.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Node | string)[]} children
 */
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Node | string)[]} children
 */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} label @param {() => void} act @param {Attributes} attributes */
export function button(label, act, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", act);
  return element;
}

/** Shows or hides an element. If it hides the focus, another takes that. @param {HTMLElement} element @param {boolean} shown @param {HTMLElement} heir */
export function reveal(element, shown, heir) {
  if (!shown && element.contains(document.activeElement)) heir.focus();
  element.hidden = !shown;
}

/** Writes only a change, since a screen reader would announce each write. @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Keeps the second click of a double one from pressing whatever the first has brought under the pointer. */
export function guardDoubleClicks() {
  /** @type {Element | null} */
  let first = null;
  addEventListener("click", (event) => {
    const control = /** @type {Element} */ (event.target).closest("button, a, label, summary, [role=option]");
    if (event.detail <= 1) first = control;
    if (control === first) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
}

/**
 * The children of an element, each kept for as long as its key is, so that it keeps the focus and can be clicked while others change.
 * @template {{element: HTMLElement}} Item
 */
export class KeyedList {
  /** @type {Map<string, Item>} */
  #items = new Map();
  #parent;
  #make;

  /** @param {HTMLElement} parent @param {(key: string) => Item} make */
  constructor(parent, make) {
    this.#parent = parent;
    this.#make = make;
  }

  /** Returns the items of some keys, which are now all the children, in order. @param {string[]} keys */
  show(keys) {
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    const hadFocus = this.#parent.contains(focused);
    const items = keys.map((key) => this.#items.get(key) ?? this.#make(key));
    this.#items = new Map(keys.map((key, i) => [key, items[i]]));
    const kept = new Set(items.map((item) => item.element));
    for (const child of [...this.#parent.children]) {
      if (!kept.has(/** @type {HTMLElement} */ (child))) child.remove();
    }
    items.forEach(({ element }, i) => {
      if (this.#parent.children[i] !== element) this.#parent.insertBefore(element, this.#parent.children[i] ?? null);
    });
    if (hadFocus && focused !== document.activeElement) {
      const heir = focused?.isConnected ? focused : (this.#parent.querySelector("button") ?? byId("map"));
      heir.focus({ preventScroll: true });
    }
    return items;
  }
}
