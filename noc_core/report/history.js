// How the model came to be: what its last retrain and the edits since have changed, and the sampler's curves.

const KEPT_LISTED = 20;
const PLACES_LISTED = 3; // for the documents of an ended topic
const LEAST_RANGE = 0.1; // of a curve that has no zero, as a share of its size

const namedTopic = (id) => (topics.has(id) ? linkTo(topics.get(id), topics.get(id).label) : `topic ${id}`);

// With a corpus, its documents are followed. Without one, only its words can be.
function successorsOf({ id, into }) {
  const went = Object.entries(data.went?.[id] ?? {}).sort((first, second) => second[1] - first[1]);
  if (!went.length) {
    const told = [
      data.went ? "None of its documents is in this corpus. " : "",
      into.length ? "Its words are now in " : "No topic has its words now.",
    ];
    return [hint(...told), ...into.flatMap((each, place) => [place ? "; " : "", namedTopic(each)])];
  }
  const link = (topic, text) =>
    element("a", { href: addressOfTopic(topic, { ...refiltered(NO_FILTER), ended: id, query: "" }) }, text);
  const largest = went.slice(0, PLACES_LISTED).flatMap(([main, count], place) => {
    const topic = placeOf(Number(main));
    return [hint(`${place ? "; " : ": "}${number(count)} to `), link(topic, briefName(topic))];
  });
  return [
    link(root, several(sum(went.map(([, count]) => count)), "document")),
    ...largest,
    went.length > PLACES_LISTED ? hint("; …") : "",
  ];
}

function retrainLists({ born, ended, moved, kept }) {
  // A store of an earlier release did not count documents.
  const change = (topic) => (topic.change === null ? "" : hint(` ${points(topic.change)}`));
  const lasting = (topic) => [
    namedTopic(topic.id),
    change(topic),
    topic.phrases.length ? hint(` · new: ${topic.phrases.slice(0, 3).join(", ")}`) : "",
  ];
  const largest = (list) => list.toSorted((first, second) => Math.abs(second.change) - Math.abs(first.change));
  const shifted = largest(kept.filter((topic) => topic.change || topic.phrases.length)).slice(0, KEPT_LISTED);
  return {
    [`New (${born.length})`]: largest(born).map(lasting),
    [`Ended (${ended.length})`]: largest(ended).map((topic) => [
      `Topic ${topic.id}: ${topic.words.join(", ")}`,
      change(topic),
      element("div", {}, ...successorsOf(topic)),
    ]),
    [`Moved (${moved.length})`]: moved.map(({ id, to }) => [namedTopic(id), hint(" now under "), namedTopic(to)]),
    [`Kept (${kept.length}), largest shifts`]: shifted.map(lasting),
  };
}

function drawChanges() {
  const { retrain, edits: made } = data.changes;
  const edit = ({ kind, id, to }) => {
    const [verb, relation] = {
      name: ["Renamed "],
      move: ["Moved ", " under "],
      add: ["Added ", " under "],
      merge: ["Merged ", " into "],
      remove: ["Removed "],
    }[kind];
    return [hint(verb), namedTopic(id), ...(relation ? [hint(relation), namedTopic(to)] : [])];
  };
  const lists = {
    ...(retrain && retrainLists(retrain)),
    [`${retrain ? "Edits since" : "Latest"} (${made.length})`]: made.map(edit),
  };
  byId("changes").hidden = false;
  byId("changes-title").textContent = retrain
    ? `Changes from version ${retrain.previous} to ${retrain.version}`
    : "Changes";
  byId("changes-note").textContent = retrain
    ? "The last retrain. Points are of all training documents, whatever the filter."
    : "";
  byId("change-lists").replaceChildren(
    ...Object.entries(lists)
      .filter(([, items]) => items.length)
      .map(([title, items]) => card(title, "", element("ul", {}, ...items.map((item) => element("li", {}, ...item))))),
  );
}

// The scale starts at zero, or else spans a fair part of the value, so that noise looks flat.
function plot({ title, points }) {
  const [sweeps, values] = [points.at(-1)[0], points.map(([, y]) => y)];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max(LEAST_RANGE * Math.abs(least) - (most - least), 0.1 * (most - least)) / 2;
  const range = least >= 0 ? { lowest: 0, top: 1.1 * most } : { lowest: least - margin, top: most + margin };
  const marks = points.map(([x, y]) => ({ from: x, to: x, y, title: `Sweep ${x}: ${number(y)}` }));
  const scale = {
    extent: [0, sweeps],
    ticks: [
      [0, "0"],
      [sweeps, several(sweeps, "sweep")],
    ],
    ...range,
    format: number,
  };
  const chart = (width, height) => lineChart(title, [{ marks, topic: root }], { ...scale, width, height });
  const figure = () => ({ title, panels: [{ drawing: chart(640, 220) }], table: [["sweep", title], ...points] });
  const saving = element("span", { className: "save" }, ...saveButtons(`the chart “${title}”`, figure));
  return element("figure", { className: "card" }, element("figcaption", {}, title), chart(230, 108), saving);
}
