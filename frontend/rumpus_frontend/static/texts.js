/** Translates texts. As in gettext, a text's key is the text itself, so one with no translation stands as it is. */

/**
 * @typedef {object} Catalog the texts of the shell or of one game, in one language
 * @property {string} language
 * @property {"ltr" | "rtl"} direction
 * @property {Record<string, string | Partial<Record<Intl.LDMLPluralRule | 0, string>>>} texts
 */
/** @typedef {{message?: string, template?: string, values?: Values}} Sentence from the server, such as a refusal */
/** @typedef {string | number | string[] | Sentence} Value */
/** @typedef {{[name: string]: Value}} Values */

export const PLACEHOLDER = /\{(\w+)\}/g;
/** What gettext puts between a context and its text. */
const AFTER_CONTEXT = "\u0004";
const FIRST_STRONG_ISOLATE = "\u2068";
const POP_ISOLATE = "\u2069";
const DIRECTION_CONTROL = /[\u200f\u202a-\u202e\u2066-\u2069]/;
export const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** @type {Catalog} */
const UNTRANSLATED = { language: "en", direction: "ltr", texts: {} };

let shell = UNTRANSLATED;
/** @type {Map<string, Catalog>} */
let games = new Map();
/** By language. They are slow to make. @type {Map<string, Intl.PluralRules>} */
const pluralRules = new Map();
/** Likewise. @type {Map<string, string>} */
const locales = new Map();

/** @param {{shell: Catalog, games: Record<string, Catalog>}} catalogs */
export function setCatalogs(catalogs) {
  shell = catalogs.shell;
  games = new Map(Object.entries(catalogs.games));
}

/** The texts of the shell, or of one game. Its functions are bound, so that they can be taken out of it. */
export class Translator {
  #game;

  /** @param {string} [game] */
  constructor(game) {
    this.#game = game;
  }

  get #catalog() {
    return this.#game === undefined ? shell : (games.get(this.#game) ?? UNTRANSLATED);
  }

  /** The language of these texts. A game that lacks the page's has another. */
  get language() {
    return this.#catalog.language;
  }

  get direction() {
    return this.#catalog.direction;
  }

  /** The tag to give to `Intl`: the language, with the browser's region if it has one for that. */
  get locale() {
    const locale = locales.get(this.language) ?? localeOf(this.language);
    locales.set(this.language, locale);
    return locale;
  }

  /**
   * Translates a text, and fills its `{placeholders}`. It also takes a refusal, or any other of the server's sentences.
   * @param {string | Sentence} text
   * @param {Values} [values]
   * @returns {string}
   */
  t = (text, values = {}) => {
    if (typeof text === "string") return this.#fill(lookUp(this.#catalog, text) ?? text, values);
    const { message = "", template = message, values: given = {} } = text;
    // A sentence does not say whether the room made it or a game did.
    const others = this.#game === undefined ? games.values() : [shell];
    for (const catalog of [this.#catalog, ...others]) {
      const found = lookUp(catalog, template, given.count);
      if (found) return this.#fill(found, given);
    }
    return message;
  };

  /**
   * Translates a text that depends on a number, which fills `{count}`.
   * @param {string} one
   * @param {string} other
   * @param {number} count
   * @param {Values} [values]
   */
  tn = (one, other, count, values = {}) => {
    const pattern = lookUp(this.#catalog, one, count) ?? (count === 1 ? one : other);
    return this.#fill(pattern, { count, ...values });
  };

  /**
   * Translates a text that has several meanings, of which `context` names one.
   * @param {string} context
   * @param {string} text
   * @param {Values} [values]
   */
  tc = (context, text, values = {}) => this.#fill(this.pattern(text, context), values);

  /**
   * The translation, with its placeholders still in it.
   * @param {string} text
   * @param {string} [context]
   */
  pattern(text, context) {
    return lookUp(this.#catalog, context ? context + AFTER_CONTEXT + text : text) ?? text;
  }

  /**
   * Gives an element the language and direction of these texts.
   * @template {HTMLElement} Root
   * @param {Root} element
   * @returns {Root}
   */
  setLanguageOf(element) {
    return Object.assign(element, { lang: this.language, dir: this.direction });
  }

  /**
   * @param {string} pattern
   * @param {Values} values
   */
  #fill(pattern, values) {
    return pattern.replace(PLACEHOLDER, (placeholder, name) =>
      Object.hasOwn(values, name) ? this.#format(values[name]) : placeholder,
    );
  }

  /**
   * @param {Value} value
   * @returns {string}
   */
  #format(value) {
    if (typeof value === "number") return value.toLocaleString(this.locale);
    if (Array.isArray(value)) {
      return new Intl.ListFormat(this.locale).format(value.map((item) => this.#format(item)));
    }
    const text = value instanceof Object ? this.t(value) : String(value);
    const isOneWay = this.direction === "ltr" && shell.direction === "ltr" && !RIGHT_TO_LEFT.test(text);
    return isOneWay && !DIRECTION_CONTROL.test(text) ? text : isolate(text);
  }
}

/**
 * @param {Catalog} catalog
 * @param {string} key
 * @param {unknown} [count]
 */
function lookUp({ language, texts }, key, count) {
  const found = Object.hasOwn(texts, key) ? texts[key] : undefined;
  if (typeof found !== "object") return found;
  // A file may give 0 a form that Intl does not, as Crowdin does in Portuguese.
  if (count === 0 && found[0]) return found[0];
  const rules = pluralRules.get(language) ?? new Intl.PluralRules(language);
  pluralRules.set(language, rules);
  return found[rules.select(Number(count))] ?? found.other;
}

/**
 * Keeps a text from reordering the sentence around it, as `<bdi>` does, even if it has isolates of its own.
 * @param {string} text
 */
function isolate(text) {
  let open = 0;
  const inside = text.replace(/[\u2066-\u2069]/g, (control) => {
    if (control === POP_ISOLATE && !open) return "";
    open += control === POP_ISOLATE ? -1 : 1;
    return control;
  });
  return FIRST_STRONG_ISOLATE + inside + POP_ISOLATE.repeat(open + 1);
}

/** @param {string} language */
function localeOf(language) {
  const tag = navigator.languages.find((each) => each.startsWith(`${language}-`) && isTag(each));
  if (!tag) return language;
  // A region may have other digits, as Egypt has. They would not match those written in the texts.
  return `${tag}-u-nu-${new Intl.NumberFormat(language).resolvedOptions().numberingSystem}`;
}

/**
 * Chromium on Linux may list a language as `en-US@posix`, which `Intl` refuses.
 * @param {string} text
 */
function isTag(text) {
  return /^[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?$/i.test(text);
}

export const shellTexts = new Translator();

/**
 * The texts of the game that a file belongs to. A game's client passes `import.meta.url`.
 * @param {string | URL} url
 */
export function translator(url) {
  const [, section, game] = new URL(url, location.href).pathname.split("/");
  return section === "games" ? new Translator(game) : shellTexts;
}
