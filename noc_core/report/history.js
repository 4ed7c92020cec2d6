// How the model came to be: what a retraining changed, and the sampler's curves.

function drawChanges({ version, previous, born, merged, retired, moved, kept }) {
  const named = (id, words = []) =>
    topics.has(id) ? linkTo(topics.get(id), topics.get(id).label) : `Topic ${id}${words.length ? `: ${words.join(", ")}` : ""}`;
  const note = (text) => element("span", { className: "hint" }, ` ${text}`);
  const shift = ({ id, share_change: change, new_phrases: phrases }) => [
    named(id),
    note(`${change < 0 ? "−" : "+"}${(100 * Math.abs(change)).toFixed(2)} points`),
    phrases.length ? note(`· new: ${phrases.slice(0, 3).join(", ")}`) : "",
  ];
  const largest = (list) => [...list].sort((first, second) => Math.abs(second.share_change) - Math.abs(first.share_change));
  const groups = {
    [`New (${born.length})`]: largest(born).map(shift),
    [`Merged (${merged.length})`]: merged.map(({ id, words, into }) => [named(id, words), note("into "), named(into)]),
    [`Retired (${retired.length})`]: retired.map(({ id, words }) => [named(id, words)]),
    [`Moved (${moved.length})`]: moved.map(({ id, to }) => [named(id), note("now under "), named(to)]),
    [`Kept (${kept.length}), largest shifts in share`]: largest(kept).slice(0, 20).map(shift),
  };
  const section = byId("changes");
  section.hidden = false;
  section.querySelector("h2").textContent = `Changes from version ${previous} to ${version}`;
  for (const [title, items] of Object.entries(groups).filter(([, items]) => items.length)) {
    const heading = element("div", { className: "bar" }, element("h3", {}, title));
    const list = element("ul", {}, ...items.map((item) => element("li", {}, ...item)));
    section.querySelector(".cards").append(element("section", { className: "card" }, heading, list));
  }
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function plot({ title, points }) {
  const [left, right, top, bottom] = [42, 226, 8, 88];
  const values = points.map(([, value]) => value);
  const [lowest, highest, sweeps] = [Math.min(...values), Math.max(...values), points.at(-1)[0]];
  const x = (sweep) => left + ((right - left) * sweep) / sweeps;
  const y = (value) => bottom - (bottom - top) * (highest > lowest ? (value - lowest) / (highest - lowest) : 0.5);
  const description = `${title}: from ${number(values[0])} to ${number(values.at(-1))} over ${sweeps} sweeps`;
  const drawing = shape(
    "svg",
    { viewBox: "0 0 230 108", role: "img", "aria-label": description },
    ...[...new Set([lowest, highest])].flatMap((value) => [
      shape("line", { x1: left, x2: right, y1: y(value), y2: y(value) }),
      shape("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, number(value)),
    ]),
    shape("text", { x: left, y: 105 }, "0"),
    shape("text", { x: right, y: 105, "text-anchor": "end" }, `${number(sweeps)} sweeps`),
    shape("polyline", { points: points.map(([sweep, value]) => `${x(sweep)},${y(value)}`).join(" ") }),
    ...(points.length > 30 ? [] : points).map(([sweep, value]) =>
      shape("circle", { cx: x(sweep), cy: y(value), r: 2.5 }, shape("title", {}, `Sweep ${sweep}: ${number(value)}`))),
  );
  return element("figure", { className: "card" }, element("figcaption", {}, title), drawing);
}
