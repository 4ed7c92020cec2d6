// The data as a tree, with each topic's size, share and colour.

const data = JSON.parse(byId("data").textContent);
const root = data.topics[0];
const topics = new Map(data.topics.map((topic) => [topic.id, topic]));
const GOLDEN_ANGLE = 137.508;

for (const topic of data.topics) {
  Object.assign(topic, { children: [], size: data.sizes[topic.id], parent: topics.get(topic.parent) });
  topic.parent?.children.push(topic);
}
// Topics come after their parents, so backwards each one's size is complete before it is passed up.
for (const topic of [...data.topics].reverse()) {
  topic.children.sort((first, second) => second.size - first.size);
  if (topic.parent) topic.parent.size += topic.size;
  // What none of the subtopics holds is shown as one more of them, so that the parts add up to the whole.
  if (topic.children.length && data.sizes[topic.id]) {
    const label = topic === root ? "no topic" : "general";
    const [id, size, level] = [`${topic.id}-rest`, data.sizes[topic.id], topic.level + 1];
    topic.rest = { id, label, size, level, parent: topic, isRest: true, children: [], words: [], phrases: [] };
    topic.children.push(topic.rest);
  }
}
const places = new Map(); // the topics and their rests, as the address names them
(function settle(topic, thousandths) {
  places.set(String(topic.id), topic);
  const rank = root.children.indexOf(topic);
  topic.hue = rank >= 0 ? (250 + rank * GOLDEN_ANGLE) % 360 : (topic.parent?.hue ?? 250);
  topic.path = [...(topic.parent?.path ?? []), topic];
  topic.share = topic.size && !thousandths ? "<0.1%" : percent(thousandths / 1000);
  // Rounded by largest remainder, so that the shares add up as they are printed.
  const exact = topic.children.map((child) => (1000 * child.size) / (root.size || 1));
  const rounded = exact.map(Math.floor);
  const order = [...exact.keys()].sort((first, second) => (exact[second] % 1) - (exact[first] % 1));
  for (const place of order.slice(0, thousandths - sum(rounded))) rounded[place]++;
  topic.children.forEach((child, place) => settle(child, rounded[place]));
})(root, root.size ? 1000 : 0);

const placeOf = (id) => topics.get(id).rest ?? topics.get(id); // of the documents with that main topic
const subtopicsOf = (topic) => topic.children.filter((child) => !child.isRest);
const addressOf = (topic) => `#topic-${topic.id}`;
const linkTo = (topic, ...children) => element("a", { href: addressOf(topic) }, ...children);
const titleOf = (topic) => (topic.isRest && topic.parent !== root ? `${topic.label}: ${topic.parent.label}` : topic.label);
const partsOf = (topic) => (topic.named ? [topic.label] : topic.label.split(", "));

// As few of the label's parts as tell the topic from all the others.
function briefParts(topic) {
  const parts = partsOf(topic);
  const rivals = topic.isRest ? [] : data.topics.filter((other) => other !== topic).map(partsOf);
  const isTelling = (_, last) => !rivals.some((rival) => parts.slice(0, last + 1).every((part, place) => part === rival[place]));
  return parts.slice(0, parts.findIndex(isTelling) + 1 || undefined);
}

const briefName = (topic) => briefParts(topic).join(", ");

function tinted(node, topic, hue = topic.hue) {
  node.classList.add("hued");
  node.classList.toggle("grey", topic === root.rest);
  node.style.setProperty("--hue", hue);
  return node;
}

// A label with its first part in bold.
function nameOf(topic, [first, ...others] = partsOf(topic)) {
  const className = `name${topic.isRest ? " rest" : ""}${fateOf(topic) ? " gone" : ""}`;
  return element("span", { className }, element("b", {}, first), others.map((part) => `, ${part}`).join(""));
}
