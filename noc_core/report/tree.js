// The data as a tree, and what all the views share.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const root = data.topics[0];
const topics = new Map(data.topics.map((topic) => [topic.id, topic]));
const GOLDEN_ANGLE = 137.508;

for (const topic of data.topics) {
  Object.assign(topic, { children: [], size: topic.tokens, parent: topics.get(topic.parent) });
  topic.parent?.children.push(topic);
}
// Topics come after their parents, so backwards each one's size is complete before it is passed up.
for (const topic of [...data.topics].reverse()) {
  topic.children.sort((first, second) => second.size - first.size);
  if (topic.parent) topic.parent.size += topic.size;
}
for (const topic of data.topics) {
  const rank = root.children.indexOf(topic);
  topic.hue = rank >= 0 ? (250 + rank * GOLDEN_ANGLE) % 360 : (topic.parent?.hue ?? 250);
}

// Strings among the children become text nodes, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tinted(node, topic) {
  node.classList.add("hued");
  node.style.setProperty("--hue", topic.hue);
  return node;
}

const linkTo = (topic, ...children) => element("a", { href: `#topic-${topic.id}` }, ...children);
const pathTo = (topic) => (topic ? [...pathTo(topic.parent), topic] : []);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 });
const percent = (share) => `${(100 * share).toFixed(share < 0.001 ? 2 : 1)}%`;
const figure = (value, name) => element("span", {}, element("b", {}, value), ` ${name}`);
const counted = (count, noun) => figure(number(count), count === 1 ? noun : `${noun}s`);

// A label with its first part in bold.
function nameOf(label) {
  const [first, ...others] = label.split(", ");
  const rest = others.map((part) => `, ${part}`).join("");
  return element("span", { className: "name" }, element("b", {}, first), rest);
}
