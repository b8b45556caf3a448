/**
 * Makes `list` hold one element for each item, in order. Elements are kept from one call to the next,
 * so that focus and a press under way survive an update.
 * @template {{uid: string}} Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} create
 * @param {(element: HTMLElement, item: Item) => void} update
 */
export function syncList(list, items, create, update) {
  const wanted = new Set(items.map(({ uid }) => uid));
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const element of /** @type {HTMLElement[]} */ ([...list.children])) {
    const uid = element.dataset.uid ?? "";
    if (wanted.has(uid)) kept.set(uid, element);
    else element.remove();
  }
  for (const [index, item] of items.entries()) {
    const element = kept.get(item.uid) ?? create(item);
    element.dataset.uid = item.uid;
    update(element, item);
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  }
}
