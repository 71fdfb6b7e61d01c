// Names and source come from the profiled program, so they enter the page as text nodes alone.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Unlike replaceChildren, it takes a list of any length.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function fill(parent, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export const selectAll = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * Whether a key is the page's to act on, not the browser's.
 * @param {KeyboardEvent} event
 */
export const isPlainKey = (event) => !event.ctrlKey && !event.metaKey && !event.altKey;
