// The address holds the selected topic, so links and the Back button work.

const state = { selected: root, open: new Set(), matches: null };

function followAddress() {
  const wanted = location.hash.match(/^#topic-(\d+)$/)?.[1];
  const topic = topics.get(Number(wanted));
  byId("notice").hidden = !wanted || Boolean(topic);
  byId("notice").textContent = `This model has no topic ${wanted}.`;
  state.selected = topic ?? root;
  for (const above of pathTo(state.selected)) state.open.add(above);
  const mapHadFocus = map.contains(document.activeElement);
  drawOutline(state);
  revealRow(state.selected);
  drawMap(state.selected, state.matches);
  drawTopic(state.selected);
  // Zooming in removes the tile that had the focus.
  if (mapHadFocus && !map.contains(document.activeElement)) {
    tiles.get(state.selected.children[0])?.focus({ preventScroll: true });
  }
  if (byId("label").getBoundingClientRect().top < 0) byId("overview").scrollIntoView();
}

function openOnly(opened) {
  state.open = new Set(opened);
  drawOutline(state);
}

function followSearch() {
  state.matches = search(byId("search").value);
  openOnly(state.matches?.keys() ?? pathTo(state.selected));
  outline.scrollTop = 0;
  drawMap(state.selected, state.matches);
}

byId("summary").append(
  counted(data.topics.length, "topic"),
  counted(data.documents, "document"),
  counted(root.size, "token"),
  counted(data.vocabulary, "word"),
  element("span", {}, `${data.model} model, ${number(data.sweeps)} sweeps`),
);
if (data.changes) drawChanges(data.changes);
byId("training").hidden = !data.plots.length;
byId("plots").append(...data.plots.map(plot));

listenToOutline(state);
addEventListener("hashchange", followAddress);
new ResizeObserver(() => drawMap(state.selected, state.matches)).observe(map);
byId("expand").addEventListener("click", () => openOnly(data.topics));
byId("collapse").addEventListener("click", () => openOnly([]));
byId("balance").addEventListener("input", () => drawWords(state.selected));
byId("search").addEventListener("input", followSearch);
byId("search").addEventListener("keydown", (event) => {
  const found = [...rows.values()].filter((row) => !state.matches || state.matches.get(row.topic));
  const [first] = found.sort((one, other) => usesOf(other.topic, state.matches) - usesOf(one.topic, state.matches));
  if (!first || !["ArrowDown", "Enter"].includes(event.key) || event.isComposing) return;
  event.preventDefault();
  first.focus();
  if (event.key === "Enter") location.hash = first.hash;
});
addEventListener("keydown", (event) => {
  if (event.target === byId("search") || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape" && state.selected.parent) location.hash = `topic-${state.selected.parent.id}`;
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  }
});
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
followAddress();
