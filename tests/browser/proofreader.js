/**
 * Runs before a page's own scripts, and gives it `findUnmarked` and `findCutOff`. Each returns a list of faults.
 * A word of the made-up language has an accent, and whatever the tests' players type is in Cyrillic.
 */
(() => {
  const SLACK_PIXELS = 1.5;
  const WORDED_ATTRIBUTES = [
    "aria-label",
    "aria-valuetext",
    "aria-description",
    "placeholder",
    "title",
    "alt",
  ];
  const PLAIN_WORDS = /(?<!\p{L})[A-Za-z]+(?!\p{L})/gu;
  /** Tic-tac-toe's marks, and a language's own name for itself. */
  const SAME_EVERYWHERE = ["X", "O", "English"];
  /** Short texts in narrow places, whose words must stay whole. */
  const LABELS = "thead th, dt, .button";
  const LIVE = "[aria-live], [role=status], [role=alert], [role=log], #notice, title";

  /** What was announced or shown in passing, which may be gone before anyone looks. */
  const said = new Set();
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) {
      if (document.readyState === "loading" || !target.closest?.(LIVE)) continue;
      if (target.closest("[hidden]")) continue;
      for (const node of [...addedNodes].flatMap(textsIn)) {
        if (isOurs(node.parentElement ?? target)) said.add(node.data);
      }
    }
  }).observe(document, { subtree: true, childList: true });

  function textsIn(node) {
    return node instanceof Text ? [node] : [...node.childNodes].flatMap(textsIn);
  }

  function isOurs(element) {
    return element.translate !== false && !element.closest("script, style, noscript, textarea");
  }

  function isShown(element) {
    return (element.closest("select") ?? element).checkVisibility({ visibilityProperty: true });
  }

  function describe(element) {
    const name = ({ localName, id, classList }) => localName + (id ? `#${id}` : ["", ...classList].join("."));
    return `${name(element.parentElement)} > ${name(element)}`;
  }

  /** @param {string[]} codes may stand as they are, as may the site's name */
  window.findUnmarked = (codes) => {
    const texts = [[document.title, "the tab"], ...[...said].map((text) => [text, "announced"])];
    said.clear();
    for (const element of document.body.querySelectorAll("*")) {
      if (!isOurs(element) || !isShown(element)) continue;
      const own = [...element.childNodes].filter((node) => node instanceof Text).map(({ data }) => data);
      const attributes = WORDED_ATTRIBUTES.map((name) => element.getAttribute(name) ?? "");
      const generated = ["::before", "::after"].map(
        (part) => getComputedStyle(element, part).content.match(/^"(.*)"/)?.[1] ?? "",
      );
      texts.push(...[...own, ...attributes, ...generated].map((text) => [text, describe(element)]));
    }
    const allowed = [document.documentElement.dataset.site, ...codes].filter(Boolean);
    const plainWordsOf = (text) =>
      allowed.reduce((rest, each) => rest.replaceAll(each, ""), text).match(PLAIN_WORDS) ?? [];
    return texts
      .filter(([text]) => plainWordsOf(text).some((word) => !SAME_EVERYWHERE.includes(word)))
      .map(([text, where]) => `unmarked: "${text.trim()}" (${where})`);
  };

  window.findCutOff = () => {
    const root = [...document.querySelectorAll(":modal")].at(-1) ?? document.body;
    const words = textsIn(root).flatMap(wordsOf);
    const faults = [];
    const report = (fault, { node }) =>
      faults.push(`${fault}: "${node.data.trim()}" (${describe(node.parentElement)})`);
    for (const word of words) {
      const fault = fitIntoAncestors(word);
      if (fault) report(fault, word);
    }
    words.forEach((word, index) => {
      const other = words.slice(index + 1).find((each) => overlap(word, each));
      if (other) report(`overlaps "${other.node.data.trim()}"`, word);
    });
    for (const node of [...root.querySelectorAll(LABELS)].flatMap(textsIn)) {
      if (hasBrokenWord(node)) report("breaks inside a word", { node });
    }
    for (const field of root.querySelectorAll("select, input[placeholder]")) {
      const chosen = field.selectedOptions?.[0];
      // The browser names the languages, and its name for the made-up one is very long.
      if (chosen?.lang) continue;
      const text = chosen?.text ?? field.placeholder;
      if (text && isShown(field) && !isTyped(text) && !fitsField(field, text)) {
        faults.push(`wider than its field: "${text}" (${describe(field)})`);
      }
    }
    if (document.documentElement.scrollWidth > document.documentElement.clientWidth) {
      faults.push("the page scrolls sideways");
    }
    return [...new Set(faults)];
  };

  /** Whether it is a player's own. A newcomer's name is made up, and so is not in Cyrillic. */
  function isTyped(text) {
    const { name = "" } = JSON.parse(localStorage["rumpus.identity"] ?? "{}");
    return /^[\P{L}\p{Script=Cyrillic}]+$/u.test(text) || name.split(" ").includes(text);
  }

  /** A box for each word that can be seen, or for each line of a word that is broken. */
  function wordsOf(node) {
    const element = node.parentElement;
    if (element.closest("select, textarea, .visually-hidden")) return [];
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return [];
    // A font's box is taller than its letters, by an amount that differs from font to font.
    const reach = parseFloat(getComputedStyle(element).fontSize) / 4;
    return [...node.data.matchAll(/\S+/g)].flatMap(({ 0: text, index }) => {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      return [...range.getClientRects()].map(({ left, right, y, height }) => {
        const middle = y + height / 2;
        return { node, text, left, right, top: middle - reach, bottom: middle + reach };
      });
    });
  }

  function hasBrokenWord(node) {
    if (node.parentElement.closest(".visually-hidden, .roomy")) return false;
    const segments = new Intl.Segmenter(document.documentElement.lang, { granularity: "word" });
    return [...segments.segment(node.data)].some(({ segment, index, isWordLike }) => {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + segment.length);
      const [first, ...others] = range.getClientRects();
      return isWordLike && !isTyped(segment) && others.some(({ top }) => top > first.top + first.height / 2);
    });
  }

  /** Returns what cuts the word off, if anything does. It trims the word's box to the part that shows. */
  function fitIntoAncestors(word) {
    let inFlow = true;
    for (let element = word.node.parentElement; element !== document.body; element = element.parentElement) {
      const style = getComputedStyle(element);
      if (["inline", "contents"].includes(style.display)) continue;
      const box = element.getBoundingClientRect();
      const sideways = word.left < box.left - SLACK_PIXELS || word.right > box.right + SLACK_PIXELS;
      const upOrDown = word.top < box.top - SLACK_PIXELS || word.bottom > box.bottom + SLACK_PIXELS;
      if (style.overflowX !== "visible") {
        const forScreenReaders = box.width <= 1;
        const mayEnd = style.textOverflow === "ellipsis" && isTyped(word.text);
        const isCut = (sideways && !mayEnd) || (upOrDown && !["auto", "scroll"].includes(style.overflowY));
        for (const side of ["left", "top"]) word[side] = Math.max(word[side], box[side]);
        for (const side of ["right", "bottom"]) word[side] = Math.min(word[side], box[side]);
        if (isCut && !forScreenReaders) return `clipped by ${describe(element)}`;
        if (word.left >= word.right || word.top >= word.bottom || forScreenReaders) return;
      } else if (inFlow && (sideways || upOrDown) && hasEdges(element, style)) {
        return `spills out of ${describe(element)}`;
      }
      if (style.position === "absolute") inFlow = false;
      if (["fixed", "sticky"].includes(style.position)) word.layer ??= element;
      if (style.position === "fixed") break;
    }
    const { clientWidth } = document.documentElement;
    if (word.left < -SLACK_PIXELS || word.right > clientWidth + SLACK_PIXELS) return "outside the window";
  }

  function hasEdges(element, { backgroundColor, borderLeftWidth }) {
    return element.matches("button") || backgroundColor !== "rgba(0, 0, 0, 0)" || borderLeftWidth !== "0px";
  }

  /** A notice or a sticky bar is meant to lie over the page. */
  function overlap(one, other) {
    const shared = (from, to) => Math.min(one[to], other[to]) - Math.max(one[from], other[from]);
    if (one.node === other.node || one.layer !== other.layer) return false;
    return shared("left", "right") > SLACK_PIXELS && shared("top", "bottom") > SLACK_PIXELS;
  }

  /** Measures a copy of the field that is as wide as the text needs. */
  function fitsField(field, text) {
    const copy = field.cloneNode();
    if (field.matches("select")) copy.append(new Option(text));
    copy.style.cssText = "position: fixed; width: auto; min-width: 0; max-width: none; field-sizing: content";
    if (field.matches("input")) copy.value = "";
    field.after(copy);
    const fits = copy.offsetWidth <= field.offsetWidth + SLACK_PIXELS;
    copy.remove();
    return fits;
  }
})();
