/** The workbench's templates, which are in its page. */
import { find } from "/static/kit.js";

/** @param {string} id */
export function template(id) {
  return /** @type {HTMLElement} */ (
    find(document, `template#${id}`, HTMLTemplateElement).content.children[0].cloneNode(true)
  );
}
