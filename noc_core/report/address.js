// The address holds the whole view, so links, reloading and the Back button all work.

const FIRST_LISTED = 5;
// What a link to another topic leaves behind.
const FRESH = { reading: null, span: null, ended: null, listed: FIRST_LISTED, whole: [] };
let view = null; // as `readAddress` gives it
let found = null; // what `search` made of the view's query

// The dates, or else the first column, unless the filter holds it fixed.
function usualAxis(where) {
  const free = columns.filter(({ number }) => where[number] === null);
  return free.find(({ period }) => period) ?? free.find(({ isOrdered }) => isOrdered) ?? free[0] ?? null;
}

// Columns and values go by name, so that a link outlasts a new edition of the page. Whatever is unknown is left out.
function readAddress(address) {
  const [, wanted, document, rest] = address.match(/^#topic-([\w-]+)(?:\/document-(\d+))?(?:\?(.*))?$/) ?? [];
  const fields = new URLSearchParams(rest);
  const listOf = (name) => fields.get(name)?.split("_") ?? [];
  const topicsOf = (name) => listOf(name).flatMap((id) => places.get(id) ?? []);
  const valueOf = (column, name) =>
    column?.values.includes(fields.get(name)) ? column.values.indexOf(fields.get(name)) : null;
  const where = columns.map((column) => valueOf(column, `is.${column.name}`));
  const freeColumn = (field) =>
    columns.find(({ name, number }) => name === fields.get(field) && where[number] === null);
  const axis = freeColumn("by") ?? usualAxis(where);
  const first = valueOf(axis, "at");
  const lost = [...fields].find(
    ([name]) =>
      name.startsWith("is.") &&
      valueOf(
        columns.find((each) => `is.${each.name}` === name),
        name,
      ) === null,
  );
  return {
    notice:
      wanted && !places.has(wanted)
        ? `This model has no topic ${wanted}.`
        : lost
          ? `This page has no ${lost[0].slice(3)} “${lost[1]}”.`
          : "",
    topic: places.get(wanted) ?? root,
    reading: data.documents[document] ?? null,
    query: fields.get("q") ?? "",
    where,
    axis,
    segments: (freeColumn("within") !== axis && freeColumn("within")) || null, // its values are drawn apart
    compared: topicsOf("with").slice(-COLOURS),
    span: first === null ? null : [first, valueOf(axis, "to") ?? first], // whose documents are listed
    ended: Object.hasOwn(data.went ?? {}, fields.get("from")) ? Number(fields.get("from")) : null, // likewise
    listed: Math.max(parseInt(fields.get("listed")) || 0, FIRST_LISTED),
    whole: listOf("all"), // the lists that are not cut short
    balance: /^0(\.\d)?$/.test(fields.get("balance")) ? Number(fields.get("balance")) : 1,
    open: fields.has("open") ? new Set(topicsOf("open")) : null,
  };
}

// A link names no open branches unless it is told to, and so leaves them as they are.
function addressOf(changes) {
  const { topic, reading, query, where, axis, segments, compared, span, ended, listed, whole, balance } = {
    ...view,
    ...changes,
  };
  const ids = (list) => [...list].map(({ id }) => id).join("_");
  const fields = [
    ["q", query || null],
    ...columns.map(({ name, values, number }) => [`is.${name}`, values[where[number]]]),
    ["by", axis === usualAxis(where) ? null : axis?.name],
    ["within", segments?.name],
    ["with", ids(compared) || null],
    ["at", span && axis.values[span[0]]],
    ["to", span && span[1] > span[0] ? axis.values[span[1]] : null],
    ["from", ended],
    ["listed", listed > FIRST_LISTED ? listed : null],
    ["all", whole.join("_") || null],
    ["balance", balance < 1 ? balance : null],
    ["open", changes.open && ids(branchesAmong(changes.open))],
  ];
  const rest = String(new URLSearchParams(fields.filter(([, value]) => value !== null && value !== undefined)));
  return `#topic-${topic.id}${reading ? `/document-${reading.number}` : ""}${rest && `?${rest}`}`;
}

const branchesAmong = (some) => [...some].filter((topic) => topic !== root && topic.children.length);
const addressOfTopic = (topic, changes) => addressOf({ ...FRESH, topic, ...changes });
const linkTo = (topic, ...children) => element("a", { href: addressOfTopic(topic) }, ...children);

function removable(text, changes) {
  const made = element("button", { type: "button", ariaLabel: `Remove ${text}` }, element("span", {}, text), " ×");
  made.addEventListener("click", () => go(changes));
  return made;
}

// A list that is cut short, with the button that shows the rest.
function cutShort(name, items, most) {
  if (items.length <= most || view.whole.includes(name)) return [items, ""];
  const button = element("button", { type: "button", className: "quiet" }, `Show all ${number(items.length)}`);
  button.addEventListener("click", () => adjust({ whole: [...view.whole, name] }));
  return [items.slice(0, most), button];
}
