/** Finds people by a part of their name, whatever its case and accents. */

/** The letters that Unicode does not take apart. @type {Record<string, string>} */
const PLAIN_LETTERS = { Æ: "AE", Ð: "D", Đ: "D", Ħ: "H", Ł: "L", Ø: "O", Œ: "OE", "’": "'" };

/** Accents and vowel signs, invisible characters such as direction marks, and the stroke that stretches Arabic. */
const UNSPELLED = /[\p{M}\p{Cf}\u0640]/gu;

/** Upper case also makes "ß" equal to "ss", and "ı" to "i". @param {string} text */
function plain(text) {
  const letters = [...text.normalize("NFKD").replace(UNSPELLED, "").toUpperCase()];
  return letters.map((letter) => PLAIN_LETTERS[letter] ?? letter).join("");
}

/**
 * @template {{uid: string}} Item
 * @param {Item[]} people
 * @param {string} query whose words may be in any order
 * @param {(uid: string) => string} nameOf
 */
export function searchByName(people, query, nameOf) {
  const words = plain(query).match(/\S+/g);
  if (!words) return people;
  return people.filter(({ uid }) => {
    const name = plain(nameOf(uid));
    return words.every((word) => name.includes(word));
  });
}
