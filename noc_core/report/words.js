// What a word is, for texts and queries alike, and which words count as one.

// These scripts put no space around a word, or join endings to it, so each letter is searched as a word.
const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer"];
const UNSPACED = `[[${UNSPACED_SCRIPTS.map((script) => `\\p{scx=${script}}`).join("")}]&&\\p{L}]`;
const LETTERS = String.raw`[[\p{L}\p{N}\p{M}]--${UNSPACED}]+`;
const JOINER = String.raw`(?:-\n|[\-‐‑'’´.&_\xad\u200c\u200d]|(?<=\d),(?=\d{3}\b))`;
const WORD = new RegExp(String.raw`${LETTERS}(?:${JOINER}${LETTERS})*(?:\+\+|#\B)?|${UNSPACED}\p{M}*|&`, "gv");
const SEAM = /[-_]|'(?!(?:t|ll|re|ve|d|m)$)|(?<!\d)\.|\.(?!\d)|(?=&)|(?<=&)/; // so won't and 1.5 stay whole
const OPTIONAL_MARKS =
  /(?<![\p{sc=Cyrillic}])[\u0300-\u036f]|(?<=е)\u0308|[\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0655\u0670]/gu;
const SAME_LETTERS = { ı: "i", ς: "σ", ß: "ss", ی: "ي", ک: "ك", ٱ: "ا" };

// In small letters, with one way to type each sign, and without a possessive ending.
function tidied(written) {
  const signs = written
    .replace(/[’ʼ´]/g, "'")
    .replace(/[‐‑]/g, "-")
    .replace(/[,\n\p{Default_Ignorable_Code_Point}]/gu, "");
  return signs
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=.)'s$/, "");
}

const unaccented = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(OPTIONAL_MARKS, "")
    .replace(/[ıςßیکٱ]/g, (letter) => SAME_LETTERS[letter]);
const piecesOf = (word) => word.split(SEAM).filter(Boolean);
const solid = (word) =>
  piecesOf(word).reduce((joined, piece) => joined + (/\d$/.test(joined) && /^\d/.test(piece) ? "-" : "") + piece, "");
const wordsOf = (text) => (text.match(WORD) ?? []).map(tidied);

// Function words keep to themselves: us is not U.S., and mine is no form of mining.
const functionWords = new Set(data.functionWords.map(unaccented));
const isFunctionWord = (word) => functionWords.has(unaccented(word));
const keyOf = (word, text) => (isFunctionWord(word) ? ` ${text}` : text);
const spellingKey = (word) => keyOf(word, unaccented(solid(word)).replace("n't", "nt"));
const formKey = (word) => keyOf(word, stemmer?.stemWord(solid(word)) ?? solid(word));

const spelt = new Map(); // each word as it was written, and its pieces with a space after each

// The form in which a text is searched: " the e mail of m & s ".
function searchable(text) {
  const words = (text.match(WORD) ?? []).map(
    (written) =>
      spelt.get(written) ??
      spelt
        .set(
          written,
          piecesOf(tidied(written))
            .map((piece) => `${piece} `)
            .join(""),
        )
        .get(written),
  );
  return ` ${words.join("")}`;
}

// All the words that `searchable` has met, and their pieces.
function makeLexicon() {
  const words = new Set([...spelt.keys()].map(tidied).flatMap((word) => [word, ...piecesOf(word)]));
  const [bySpelling, byForm] = [Map.groupBy(words, spellingKey), Map.groupBy(words, formKey)];
  const spellingsOf = (word) => bySpelling.get(spellingKey(word)) ?? [];
  return {
    has: (word) => words.has(word),
    spellingsOf,
    formsOf: (word) => [
      ...new Set([word, ...spellingsOf(word)].flatMap((each) => byForm.get(formKey(each)) ?? []).flatMap(spellingsOf)),
    ],
    startingWith(word) {
      const start = spellingKey(word).trim();
      return [...bySpelling].flatMap(([key, spellings]) => (key.trim().startsWith(start) ? spellings : []));
    },
  };
}

// The stretches of a text that the pattern finds, in code points.
function hitsIn(text, pattern) {
  if (!pattern) return [];
  const words = []; // the start and the end of the word at each place of the searchable text
  let [unit, point] = [0, 0];
  const pointAt = (next) => {
    [unit, point] = [next, point + [...text.slice(unit, next)].length];
    return point;
  };
  for (const { 0: written, index } of text.matchAll(WORD)) {
    const word = [pointAt(index), pointAt(index + written.length)];
    for (let left = searchable(written).length - 1; left > 0; left--) words.push(word);
  }
  return [...searchable(text).matchAll(pattern)].map(({ 0: hit, index }) => [
    words[index][0],
    words[index + hit.length - 1][1],
  ]);
}
