// What all the views build with.

const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const number = (value) => NUMBERS.format(value);
const hundredths = (share) => (100 * share).toFixed(share && share < 0.01 ? 2 : 1);
const percent = (share) => (share && share < 0.0001 ? "<0.01%" : `${hundredths(share)}%`);
const points = (change) => `${change < 0 ? "−" : "+"}${hundredths(Math.abs(change))} points`;
const plural = (count, noun) => (count === 1 ? noun : `${noun}s`);
const several = (count, noun) => `${number(count)} ${plural(count, noun)}`;
const figure = (value, name) => element("span", {}, element("b", {}, value), ` ${name}`);
const counted = (count, noun) => figure(number(count), plural(count, noun));
const hint = (...children) => element("span", { className: "hint" }, ...children);
const option = (value, text) => element("option", { value }, text);
const card = (title, note, ...children) =>
  element(
    "section",
    { className: "card" },
    element("div", { className: "bar" }, element("h3", {}, title), hint(note)),
    ...children,
  );

const ruler = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(document.body).fontFamily;

function widthOf(text, size, weight = 400) {
  ruler.font = `${weight} ${size}px ${typeface}`;
  return ruler.measureText(text).width;
}

// A drawing cannot cut its own text short.
function clipped(text, width, size, weight) {
  if (widthOf(text, size, weight) <= width) return text;
  const letters = [...text].slice(0, width / 3);
  while (letters.length && widthOf(`${letters.join("")}…`, size, weight) > width) letters.pop();
  return `${letters.join("")}…`;
}

// A browser may forbid storage, and the page works without it.
function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`noc ${key}`));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(`noc ${key}`, JSON.stringify(value));
  } catch {}
}

// If drawing removes or hides what has the focus, its successor gets it, or else the topic's heading.
function keepingFocus(draw) {
  const focused = document.activeElement;
  const region = focused.parentElement?.closest("[id]");
  const controls = () => [...(region?.querySelectorAll("a, button") ?? [])].filter((each) => each.checkVisibility());
  const place = controls().indexOf(focused);
  draw();
  if (focused === document.body || (focused === document.activeElement && focused.checkVisibility())) return;
  if (document.activeElement !== document.body && document.activeElement.checkVisibility()) return;
  const others = controls();
  const same = focused.matches("a") ? others.find((each) => each.hash && each.hash === focused.hash) : others[place];
  (same ?? (region?.id === "map" ? others[0] : null) ?? byId("label")).focus({ preventScroll: true });
}
