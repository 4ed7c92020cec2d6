// Reads a query, and says how. A term is a word, or words in a row, with a pattern for searchable texts.

const QUERY_TERM = /([-−]|NOT\s+)?(?:["“„«]([^"“”„«»]*)["”“»]?|([^\s"“”„«»]+))/g;
const FORMS_TOLD = 8;

const anyOf = (texts) =>
  `(?:${[...new Set(texts)].map((text) => text.replace(/[.+*?^$|\\()[\]{}]/g, "\\$&")).join("|")})`;
const patternOf = (source, flags) => new RegExp(` (?:${source})(?= )`, flags);

// A compound is also found with spaces, and its last piece in any of its variants.
function sourceOf(forms, variantsOf) {
  return anyOf(
    forms.flatMap((form) => {
      const pieces = piecesOf(form);
      const endings = [pieces.at(-1), ...(pieces.length > 1 ? variantsOf(pieces.at(-1)) : [])];
      return endings.map((ending) => [...pieces.slice(0, -1), ...piecesOf(ending)].join(" "));
    }),
  );
}

function readTerm(text, isExact, lexicon) {
  const [words, isStart] = [wordsOf(text), text.endsWith("*")];
  const variantsOf = isExact ? lexicon.spellingsOf : lexicon.formsOf;
  const forms = words.map((word, place) =>
    isStart && place === words.length - 1 ? lexicon.startingWith(word) : variantsOf(word),
  );
  const inRow = words
    .map((word, place) => sourceOf([word, ...forms[place]], isStart ? () => [] : variantsOf))
    .join(" ");
  const term = { text, words, isExact, variantsOf, sources: [inRow], forms: words.length === 1 ? forms[0] : [] };
  if (words.length > 1) addCompound(term, words, lexicon);
  return term;
}

// Where the texts have both wi-fi and wifi, the words wi fi mean that too.
function addCompound(term, words, lexicon) {
  if (!lexicon.has(words.join("-")) || !lexicon.has(words.join(""))) return;
  const forms = term.variantsOf(words.join(""));
  term.sources.push(sourceOf(forms, term.variantsOf));
  term.forms = [...term.forms, ...forms];
}

// A text must have a term of each of the `clauses`, and none of the `excluded`.
function readQuery(query, lexicon) {
  const [clauses, excluded] = [[], []];
  let isAlternative = false;
  for (const [, minus, quoted, bare] of query.matchAll(QUERY_TERM)) {
    if (!minus && (bare === "OR" || bare === "AND")) {
      isAlternative = bare === "OR" && clauses.length > 0;
    } else if (wordsOf(quoted ?? bare).length) {
      const term = readTerm((quoted ?? bare).trim(), quoted !== undefined, lexicon);
      if (minus) excluded.push(term);
      else if (isAlternative) clauses.at(-1).push(term);
      else clauses.push([term]);
      isAlternative = false;
    }
  }
  const anyTerm = (terms) => `(?:${terms.flatMap(({ sources }) => sources).join("|")})`;
  const row = clauses.map(anyTerm).join(" ");
  clauses.slice(1).forEach(([second], place) => {
    const pair = [clauses[place][0], second];
    if (pair.every(({ isExact }) => !isExact))
      for (const term of pair)
        addCompound(
          term,
          pair.flatMap(({ words }) => words),
          lexicon,
        );
  });
  const isSlight = ({ words }) => words.every((word) => isFunctionWord(word) || !/\p{L}/u.test(word));
  const weighty = clauses.filter((terms) => !terms.every(isSlight));
  const required = (some) => some.map((terms) => patternOf(anyTerm(terms)));
  return {
    clauses,
    excluded,
    required: required(clauses),
    weighty: required(weighty.length ? weighty : clauses), // a topic lists no function words or numbers
    barred: excluded.map((term) => patternOf(anyTerm([term]))),
    row: patternOf(row),
    asTyped: patternOf(
      anyOf([
        clauses
          .flat()
          .flatMap(({ words }) => words.flatMap(piecesOf))
          .join(" "),
      ]),
    ),
    anywhere: clauses.length ? patternOf(`${row}|${anyTerm((weighty.length ? weighty : clauses).flat())}`, "g") : null,
  };
}

function howRead({ clauses, excluded }) {
  const told = ({ text, words, isExact, forms }) => {
    const others = forms.filter((form) => form !== words[0]).sort((first, second) => first.length - second.length);
    const more = others.length > FORMS_TOLD ? ` and ${number(others.length - FORMS_TOLD)} more` : "";
    const notes = [
      words.length > 1 ? "in a row" : isExact && "in this form",
      others.length && `also ${others.slice(0, FORMS_TOLD).join(", ")}${more}`,
    ].filter(Boolean);
    return [element("b", {}, text), notes.length ? hint(` (${notes.join("; ")})`) : ""];
  };
  const joined = (parts, word) => parts.flatMap((part, place) => (place ? [word, ...part] : part));
  const wanted = joined(
    clauses.map((terms) => joined(terms.map(told), " or ")),
    ", and ",
  );
  return [
    "Read as: ",
    ...(wanted.length ? wanted : ["anything"]),
    ...excluded.flatMap((term) => [", but not ", ...told(term)]),
  ];
}
