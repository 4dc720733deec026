/**
 * The result of an agent's script, as text. It runs in the page's own world.
 * @param {unknown} result
 * @returns {Promise<string>}
 */
export async function show(result) {
  const value = await result;
  /** @type {(key: string, item: unknown) => unknown} */
  const plain = (_, item) => {
    if (item instanceof Element) return item.outerHTML;
    if (item instanceof Node) return item.textContent;
    if (item instanceof Map) return Object.fromEntries(item);
    if (item instanceof Set || item instanceof NodeList || item instanceof HTMLCollection) {
      return Array.from(/** @type {Iterable<unknown>} */ (item));
    }
    const opaque = item instanceof Error || ["bigint", "function"].includes(typeof item);
    return opaque ? String(item) : item;
  };
  const top = plain("", value);
  try {
    return (typeof top === "object" ? JSON.stringify(top, plain) : String(top)).slice(0, 1e6);
  } catch {
    // It refers to itself.
    return String(value);
  }
}
