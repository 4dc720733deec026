// The page as a person sees it: one tree through open shadow roots and same-origin frames.
// Nodes of a frame have other constructors, so kinds are told by name, never by `instanceof`.

/** The last is the mark that `prelude.js` leaves. */
const PASSWORDS = "[type=password i], [autocomplete*=password i], [data-held-password]";

/**
 * A failure for the agent.
 * @param {string} code
 * @param {string} detail
 */
export function refusal(code, detail) {
  return Object.assign(new Error(detail), { failure: { code, detail } });
}

/**
 * Runs a function for the daemon, and returns its value or its failure.
 * @param {() => unknown} work
 */
export async function attempt(work) {
  try {
    return { value: await work() };
  } catch (error) {
    const { failure } = /** @type {{failure?: object}} */ (error);
    return {
      failure: failure || { code: "SCRIPT_FAILED", detail: `The page cannot be read: ${error}` },
    };
  }
}

/**
 * @param {Node} node
 * @returns {node is HTMLElement}
 */
export function isElement(node) {
  return node.nodeType === Node.ELEMENT_NODE;
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Node} node
 * @param {Name} name
 * @returns {HTMLElementTagNameMap[Name] | null}
 */
export function asTag(node, name) {
  const matches = isElement(node) && node.localName === name;
  return matches ? /** @type {HTMLElementTagNameMap[Name]} */ (node) : null;
}

/**
 * The document in a frame, unless it is of another origin.
 * @param {Element} element
 */
export function frameDocument(element) {
  return element.matches("iframe, frame")
    ? /** @type {HTMLIFrameElement} */ (element).contentDocument
    : null;
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
export function childrenOf(element) {
  const inner = frameDocument(element)?.documentElement;
  if (inner) return [inner];
  const assigned = asTag(element, "slot")?.assignedNodes() || [];
  if (assigned.length > 0) return assigned;
  const children = Array.from((element.shadowRoot || element).childNodes);
  const folded = asTag(element, "details")?.open === false;
  return folded ? children.filter((child) => child.nodeName === "SUMMARY") : children;
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
export function parentOf(element) {
  const host = /** @type {ShadowRoot | null} */ (element.parentNode)?.host;
  const frame = element.ownerDocument.defaultView?.frameElement;
  return element.assignedSlot || element.parentElement || host || frame || null;
}

/**
 * Whether the element and all in it are out of sight.
 * @param {Element} element
 */
export function isRemoved(element) {
  const unseen = element.matches("script, style, noscript, template, head");
  return unseen || getComputedStyle(element).display === "none";
}

/** @param {Element} element */
export function isShown(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && getComputedStyle(element).visibility === "visible";
}

/** Every element that is rendered, in reading order. */
export function allElements() {
  /** @type {HTMLElement[]} */
  const found = [];
  /** @type {Node[]} */
  const stack = document.documentElement ? [document.documentElement] : [];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (!isElement(node) || isRemoved(node)) continue;
    found.push(node);
    for (const child of childrenOf(node).reverse()) stack.push(child);
  }
  return found;
}

/** @param {string} selector */
export function selectShown(selector) {
  try {
    return allElements().filter((element) => element.matches(selector) && isShown(element));
  } catch {
    throw refusal("INVALID_ARGUMENTS", `${JSON.stringify(selector)} is not a CSS selector.`);
  }
}

/** @param {Element} element */
export function isPassword(element) {
  return element.localName === "input" && element.matches(PASSWORDS);
}

/**
 * Whether any field has a password in it, shown or not.
 * @param {Document | ShadowRoot} root
 * @returns {boolean}
 */
export function holdsPassword(root = document) {
  return Array.from(root.querySelectorAll("*")).some((element) => {
    const inner = element.shadowRoot || frameDocument(element);
    return inner
      ? holdsPassword(inner)
      : isPassword(element) && asTag(element, "input")?.value !== "";
  });
}

/**
 * On one line, and at most `most` characters long.
 * @param {string | null | undefined} text
 * @param {number} most
 */
export function tidy(text, most = Number.POSITIVE_INFINITY) {
  const line = (text || "").replace(/\s+/g, " ").trim();
  return line.length > most ? `${line.slice(0, most)}…` : line;
}
