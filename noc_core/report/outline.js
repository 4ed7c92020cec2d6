// The outline: a tree that the arrow keys walk, and the search that narrows it.

const outline = byId("outline");
const rows = new Map(); // of the topics in view, from the top

// Without case, accents and joints. The space in front makes "art" match "artist" and not "part".
const keyOf = (text) => ` ${text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase()}`.replace(/[\s,_-]+/g, " ");

function termsOf(topic) {
  const texts = [...topic.label.split(", "), ...topic.phrases.map(({ text }) => text), ...topic.words.map(([text]) => text)];
  return [...new Set(texts)].map((text) => [text, keyOf(text)]);
}

// From each topic found to its matching terms. The topics above it map to null.
function search(query) {
  const wanted = keyOf(query).trimEnd();
  if (!wanted) return null;
  const matches = new Map();
  // The query as one phrase; failing that, its words apart.
  for (const pieces of [[wanted], wanted.split(/(?= )/)]) {
    for (const topic of data.topics) {
      topic.terms ??= termsOf(topic);
      const found = pieces.map((piece) => topic.terms.filter(([, key]) => key.includes(piece)));
      if (!found.every((terms) => terms.length) && wanted !== ` ${topic.id}`) continue;
      for (const above of pathTo(topic.parent)) if (!matches.has(above)) matches.set(above, null);
      matches.set(topic, [...new Set(found.flat().map(([text]) => text))]);
    }
    if (matches.size) break;
  }
  return matches;
}

// How often the topic uses the commonest of its matching terms.
function usesOf(topic, matches) {
  const counts = new Map([...topic.words, ...topic.phrases.map(({ text, count }) => [text, count])]);
  return Math.max(0, ...(matches?.get(topic) ?? []).map((text) => counts.get(text) ?? 0));
}

function drawOutline({ selected, open, matches }) {
  const focused = [...rows].find(([, row]) => row === document.activeElement)?.[0];
  const draw = (topic) => {
    const children = topic.children.filter((child) => !matches || matches.has(child));
    const row = linkTo(
      topic,
      element("span", { className: "twist" }),
      nameOf(topic.label),
      element("span", { className: "count" }, percent(topic.size / root.size)),
    );
    const terms = matches?.get(topic);
    if (terms?.length) row.append(element("span", { className: "match" }, terms.join(", ")));
    Object.assign(row, { topic, role: "treeitem", title: `${topic.id}: ${topic.label}`, tabIndex: -1 });
    Object.assign(row, { ariaLevel: topic.level + 1, ariaSelected: topic === selected });
    if (children.length && topic !== root) row.ariaExpanded = open.has(topic);
    row.style.setProperty("--depth", Math.max(topic.level - 1, 0));
    rows.set(topic, tinted(row, topic));
    if (topic === root || open.has(topic)) children.forEach(draw);
  };
  rows.clear();
  if (!matches || matches.has(root)) draw(root);
  outline.replaceChildren(...rows.values());
  const entry = rows.get(focused) ?? rows.get(selected) ?? rows.get(root);
  if (entry) entry.tabIndex = 0;
  if (focused) entry?.focus({ preventScroll: true });
  const count = matches && [...matches.values()].filter(Boolean).length;
  byId("found").textContent = matches ? `${count || "No"} topic${count === 1 ? "" : "s"} found` : "";
}

// Scrolls the outline alone; scrollIntoView would move the page too.
function revealRow(topic) {
  const row = rows.get(topic);
  if (!row) return;
  const top = row.offsetTop - outline.scrollTop;
  if (top < 0 || top > outline.clientHeight - 90) outline.scrollTop = row.offsetTop - outline.clientHeight / 4;
}

function listenToOutline(state) {
  const toggle = (topic) => {
    if (!state.open.delete(topic)) state.open.add(topic);
    drawOutline(state);
  };
  outline.addEventListener("click", (event) => {
    const row = event.target.closest("a[aria-expanded]");
    if (!row || !(event.target.matches(".twist") || row.topic === state.selected)) return;
    event.preventDefault();
    toggle(row.topic);
  });
  outline.addEventListener("keydown", (event) => {
    const row = event.target;
    const action = {
      ArrowDown: () => row.nextSibling?.focus(),
      ArrowUp: () => (row.previousSibling ?? byId("search")).focus(),
      ArrowRight: () => (row.ariaExpanded === "false" ? toggle(row.topic) : row.ariaExpanded && row.nextSibling.focus()),
      ArrowLeft: () => (row.ariaExpanded === "true" ? toggle(row.topic) : rows.get(row.topic.parent)?.focus()),
      Home: () => outline.firstChild.focus(),
      End: () => outline.lastChild.focus(),
      " ": () => row.click(),
    }[event.key];
    if (!action || !row.topic || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}
