// Finds topics and documents, and says what it looked at.

const BEST_TOPICS = 8;
let lexicon = null; // made at the first search, so that the page opens quickly

function prepareTexts() {
  for (const each of data.documents) each.searchable ??= searchable(each.text);
  for (const topic of data.topics) {
    const terms = [...partsOf(topic).map((text) => [text, 0]), ...topic.phrases, ...topic.words];
    topic.terms = terms.map(([text, uses]) => ({ text, uses, searchable: searchable(text) }));
    topic.searchable = topic.terms.map((term) => term.searchable).join("|");
  }
  return makeLexicon();
}

const meets = ({ searchable }, required, barred) =>
  required.every((each) => each.test(searchable)) && !barred.some((each) => each.test(searchable));

// From each topic found to its matching terms, best first.
function findTopics({ row, weighty, barred }) {
  const matches = data.topics
    .filter((topic) => weighty.length && (topic.size || !isFiltered()) && meets(topic, weighty, barred))
    .map((topic) => {
      const having = (pattern) => topic.terms.filter((term) => pattern.test(term.searchable));
      const [whole, apart] = [having(row), weighty.map(having)];
      const uses = (terms) => Math.max(0, ...terms.map((term) => term.uses));
      const terms = (whole.length ? whole : apart.flat()).sort((first, second) => second.uses - first.uses);
      const merit = whole.length ? 1 + uses(whole) : 1 - 1 / (1 + sum(apart.map((each) => Math.log1p(uses(each)))));
      return { topic, merit, texts: [...new Set(terms.map(({ text }) => text))] };
    });
  return new Map(matches.sort((first, second) => second.merit - first.merit).map(({ topic, texts }) => [topic, texts]));
}

// The words as they were typed come first, then the words in a row, and then the rest.
function findDocuments({ asTyped, row, required, barred }) {
  const matches = filtered(data.documents).filter((each) => meets(each, required, barred));
  const ranks = Map.groupBy(matches, ({ searchable }) =>
    [asTyped, row].findIndex((pattern) => pattern.test(searchable)),
  );
  return [0, 1, -1].flatMap((rank) => ranks.get(rank) ?? []);
}

// Pairs of a topic and how many of the documents it holds, most first.
function holdersOf(documents) {
  const homes = [...Map.groupBy(documents, ({ place }) => place)].sort((one, other) => other[1].length - one[1].length);
  return homes.map(([topic, held]) => [topic, [several(held.length, DOCUMENT)]]);
}

function search(query) {
  if (!query.trim()) return null;
  const reading = readQuery(query, (lexicon ??= prepareTexts()));
  if (!reading.clauses.length && !reading.excluded.length)
    return { topics: new Map(), documents: [], told: ["The query has no words."] };
  const numbered = places.get(query.match(/^\s*#?(\d+)\s*$/)?.[1]);
  const listing = new Map([...(numbered ? [[numbered, []]] : []), ...findTopics(reading)]);
  const documents = findDocuments(reading);
  // Documents with the words in a row are a better guide than a topic that lists them apart.
  const inRow = ({ searchable }) => reading.row.test(searchable);
  const guides = numbered || [...listing.keys()].some(inRow) ? [] : listing.size ? documents.filter(inRow) : documents;
  return {
    topics: new Map([...holdersOf(guides), ...listing]),
    documents,
    told: howRead(reading),
    pattern: reading.anywhere,
  };
}

function drawResults() {
  byId("results").hidden = !found;
  const amount = (count, noun) => (count ? several(count, noun) : `No ${noun}s`);
  byId("found").textContent = found ? `${amount(found.topics.size, "topic")} found` : `Share of ${data.unit}s`;
  if (!found) return;
  const { words, phrases } = data.searched;
  const held = several(filtered(data.documents).length, DOCUMENT) + (isFiltered() ? " within the filter" : "");
  const texts = { whole: `, and all ${held}.`, excerpts: `, and the page's ${held}, but not whole documents.` };
  byId("tally").replaceChildren(
    amount(found.topics.size, "topic"),
    ...(data.texts ? [" and ", linkTo(root, amount(found.documents.length, DOCUMENT).toLowerCase())] : []),
  );
  byId("read-as").replaceChildren(...found.told);
  byId("searched").textContent =
    `Searched each topic's name, id, ${words} commonest words and ${phrases} best phrases` +
    (texts[data.texts] ?? ". The page has no documents.") +
    ' You can use "an exact phrase", -without, this OR that, and begin*.';
  const chip = ([topic, terms]) =>
    tinted(linkTo(topic, nameOf(topic, briefParts(topic)), hint(terms.slice(0, 2).join(", "))), topic);
  byId("best").replaceChildren(...[...found.topics].slice(0, BEST_TOPICS).map(chip));
}
