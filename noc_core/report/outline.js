// The outline: a tree that the arrow keys walk.

const outline = byId("outline");
const rows = new Map(); // of the topics in view, from the top

function drawOutline() {
  const { topic: selected, open } = view;
  const focused = [...rows].find(([, row]) => row === document.activeElement)?.[0];
  // A search leaves the selected topic and its siblings in view.
  const kept =
    found &&
    new Set([selected, ...(selected.parent?.children ?? []), ...found.topics.keys()].flatMap((topic) => topic.path));
  const draw = (topic) => {
    const children = partsInOrder(topic).filter(
      (child) => selected.path.includes(child) || (kept ? kept.has(child) : child.size || !isFiltered()),
    );
    const row = linkTo(
      topic,
      element("span", { className: "twist" }),
      nameOf(topic),
      element("span", { className: "count" }, topic.share),
    );
    const terms = found?.topics.get(topic);
    if (terms?.length) row.append(element("span", { className: "match" }, terms.join(", ")));
    Object.assign(row, {
      topic,
      role: "treeitem",
      title: `${titleOf(topic)} (${several(topic.size, data.unit)})`,
      tabIndex: -1,
    });
    Object.assign(row, { ariaLevel: topic.level + 1, ariaSelected: topic === selected });
    if (children.length && topic !== root) row.ariaExpanded = open.has(topic);
    row.style.setProperty("--depth", Math.max(topic.level - 1, 0));
    rows.set(topic, tinted(row, topic));
    if (topic === root || open.has(topic)) children.forEach(draw);
  };
  rows.clear();
  draw(root);
  outline.replaceChildren(...rows.values());
  const entry = rows.get(focused) ?? rows.get(selected) ?? rows.get(root);
  entry.tabIndex = 0;
  if (focused) entry.focus({ preventScroll: true });
}

// Scrolls the outline alone; scrollIntoView would move the page too.
function revealRow(topic) {
  const row = rows.get(topic);
  if (!row) return;
  const top = row.offsetTop - outline.scrollTop;
  if (top < 0 || top > outline.clientHeight - 90) outline.scrollTop = row.offsetTop - outline.clientHeight / 4;
}

function listenToOutline() {
  const toggle = (topic) =>
    adjust({
      open: new Set(view.open.has(topic) ? [...view.open].filter((each) => each !== topic) : [...view.open, topic]),
    });
  // A level at a time, since all of a large tree is too long to read.
  byId("expand").addEventListener("click", () => adjust({ open: new Set([...view.open, ...rows.keys()]) }));
  byId("collapse").addEventListener("click", () => adjust({ open: new Set() }));
  outline.addEventListener("click", (event) => {
    const row = event.target.closest("a[aria-expanded]");
    if (!row || !(event.target.matches(".twist") || row.topic === view.topic)) return;
    event.preventDefault();
    toggle(row.topic);
  });
  outline.addEventListener("keydown", (event) => {
    const row = event.target;
    const action = {
      ArrowDown: () => row.nextSibling?.focus(),
      ArrowUp: () => (row.previousSibling ?? byId("search")).focus(),
      ArrowRight: () =>
        row.ariaExpanded === "false" ? toggle(row.topic) : row.ariaExpanded && row.nextSibling.focus(),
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
