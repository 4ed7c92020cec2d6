// The edits that can be made together, and the commands that make them.
// An edit has a `kind`, a topic's `id`, and a `text` or the id `to`. A plan has at most one edit of a kind for a topic.

let plan = new Map();

const editOf = (kind, topic, within = plan) => within.get(`${kind} ${topic.id}`);
const withEdit = (edit, within = plan) => new Map(within).set(`${edit.kind} ${edit.id}`, edit);
const editsOf = (kind, within = plan) => [...within.values()].filter((edit) => edit.kind === kind);

// The topic and those above it, once the edits of those kinds are made. A circle never reaches the root.
function lineOf(topic, within = plan, kinds = ["merge", "move"]) {
  const line = [];
  for (let each = topic; each && !line.includes(each);) {
    line.push(each);
    const edit = kinds.map((kind) => editOf(kind, each, within)).find(Boolean);
    each = edit ? topics.get(edit.to) : each.parent;
  }
  return line;
}

const isDropped = (topic, within = plan) => lineOf(topic, within).some((each) => editOf("drop", each, within));
const isGone = (topic, within = plan) =>
  within.size > 0 && Boolean(editOf("merge", topic, within) || isDropped(topic, within));

// These are the rules of `noc edit`, which makes the moves before the merges, and the splits last.
function isSound(within) {
  const [moves, merges] = [editsOf("move", within), editsOf("merge", within)];
  const moved = (id) => lineOf(topics.get(id), within, ["move"]);
  const isPlaced = ({ id, to }) =>
    topics.has(to) &&
    !editOf("split", topics.get(to), within) &&
    moved(id).includes(root) &&
    lineOf(topics.get(id), within).includes(root);
  const isMergeable = ({ id, to }) =>
    to !== root.id && !editOf("drop", topics.get(id), within) && !moved(to).includes(topics.get(id));
  return (
    [...moves, ...merges].every(isPlaced) &&
    merges.every(isMergeable) &&
    data.topics.some((each) => each !== root && !isGone(each, within))
  );
}

// For a POSIX shell, in which nothing between single quotes is special.
const quoted = (text) => (/^[\w./,:=-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

// It is empty if the plan changes nothing.
function commandText() {
  const path = (text) => (text.startsWith("-") ? `./${text}` : text);
  // A topic is merged away only after it has taken in the others.
  const height = ({ id }) => lineOf(topics.get(id)).length;
  const splits = editsOf("split").filter(({ id }) => !isGone(topics.get(id)));
  const options = [
    ...editsOf("name").flatMap(({ id, text }) =>
      text === topics.get(id).given.label ? [] : ["--name", `${id}=${text}`],
    ),
    ...editsOf("move").flatMap(({ id, to }) => ["--move", `${id}=${to}`]),
    ...editsOf("merge")
      .sort((first, second) => height(second) - height(first))
      .flatMap(({ id, to }) => ["--merge", `${to},${id}`]),
    ...editsOf("drop").flatMap(({ id }) => ["--drop", `${id}`]),
    ...splits.flatMap(({ id }) => ["--split", `${id}`]),
    ...(!splits.length ? [] : splits.at(-1).text ? ["--corpus", splits.at(-1).text] : (data.corpusOptions ?? [])),
  ];
  const commands = [
    ["noc", "edit", path(data.source), ...options, ...(data.edited ? ["-o", path(data.edited)] : [])],
    [
      "noc",
      "report",
      path(data.edited ?? data.source),
      ...(data.reportOptions ?? ["-o", "report.html", "--title", data.title]),
    ],
  ];
  return options.length ? commands.map((words) => words.map(quoted).join(" ")).join(" &&\n") : "";
}
