// The overview: a treemap of one topic's children, with theirs inside them.

const map = byId("map");
const tiles = new Map(); // kept between drawings, so that zooming moves them
const ruler = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(map).fontFamily;
const LINE_HEIGHT = 1.2; // as in the style sheet
const ASPECT = 1.7; // wide tiles hold more text than square ones

// Squarified layout (Bruls, Huizing and van Wijk) of topics that come largest first.
function squarify(members, { x, y, width, height }) {
  const boxes = [];
  let remaining = members.reduce((sum, topic) => sum + topic.size, 0);
  while (boxes.length < members.length) {
    const first = boxes.length;
    const [side, span] = [Math.min(width, height), Math.max(width, height)];
    const worstAspect = (last, sum) => {
      const aspect = (topic) => (span * sum * sum) / (remaining * side * topic.size);
      return Math.max(1 / aspect(members[first]), aspect(members[last]));
    };
    let [last, sum] = [first, members[first].size];
    while (last + 1 < members.length && worstAspect(last + 1, sum + members[last + 1].size) <= worstAspect(last, sum)) {
      sum += members[++last].size;
    }
    const [upright, thickness] = [width >= height, (span * sum) / remaining];
    let along = 0;
    for (const topic of members.slice(first, last + 1)) {
      const length = (side * topic.size) / sum;
      boxes.push(upright
        ? { topic, x, y: y + along, width: thickness, height: length }
        : { topic, x: x + along, y, width: length, height: thickness });
      along += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
    remaining -= sum;
  }
  return boxes;
}

function childBoxes(topic, box) {
  const scaled = (each, factor) => ({ ...each, x: each.x * factor, width: each.width * factor });
  const members = topic.children.filter((child) => child.size);
  return squarify(members, scaled(box, 1 / ASPECT)).map((child) => scaled(child, ASPECT));
}

function inset(box, gap, top = gap) {
  const [width, height] = [Math.max(box.width - 2 * gap, 0), Math.max(box.height - gap - top, 0)];
  return { ...box, x: box.x + gap, y: box.y + top, width, height };
}

// How many lines the text takes, or Infinity if one of its words is too wide.
function linesOf(text, size, weight, width) {
  ruler.font = `${weight} ${size}px ${typeface}`;
  let [lines, line] = [1, ""];
  for (const word of text.split(/(?<=[ -])/)) {
    if (ruler.measureText(word.trimEnd()).width > width) return Infinity;
    line += word;
    if (ruler.measureText(line.trimEnd()).width > width) [lines, line] = [lines + 1, word];
  }
  return lines;
}

// The first choice of [text, font size] that fits whole. A clipped word is worse than none.
function fitLabel(box, choices, height) {
  const margin = box.inner ? 3 : Math.min(7, box.width / 14);
  for (const [text, size] of choices) {
    const lines = linesOf(text, size, box.inner ? 400 : 600, box.width - 2 * margin - 1);
    const textHeight = lines * size * LINE_HEIGHT + 1.5 * margin;
    if (textHeight <= height) return { ...box, text, size, margin, textHeight };
  }
  return box;
}

function layOut(focus) {
  const choices = (texts, sizes) => texts.flatMap((text) => sizes.map((size) => [text, size]));
  const brief = ({ label, words }) => [label.split(", ")[0], ...words.slice(0, 1).map(([text]) => text)];
  return childBoxes(focus, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }).flatMap((outer) => {
    const [box, { topic }] = [inset(outer, 2), outer];
    const heading = fitLabel(box, choices(brief(topic), [13, 12, 11, 10]), Math.min(44, box.height - 20));
    if (!topic.children.length || !heading.text) {
      const longer = choices([topic.label, topic.label.split(", ").slice(0, 2).join(", ")], [13, 12]);
      return [fitLabel(box, [...longer, ...choices(brief(topic), [12, 11, 10, 9])], box.height)];
    }
    const inside = childBoxes(topic, inset(box, 3, heading.textHeight - 1)).map((child) =>
      fitLabel({ ...inset(child, 1), inner: true }, choices(brief(child.topic), [10.5, 9]), child.height - 2));
    return [{ ...heading, filled: true }, ...inside];
  });
}

// A roomy tile also shows its topic's phrases, and then its words.
function contentOf({ topic, text: label, filled, inner, height, textHeight }) {
  if (!label) return [];
  const lines = filled || inner ? 0 : Math.floor((height - textHeight - 6) / (11 * LINE_HEIGHT));
  const terms = [...topic.phrases.map(({ text }) => text), ...topic.words.map(([text]) => text)];
  const shown = terms.filter((text) => !topic.label.includes(text)).slice(0, lines < 2 ? 0 : Math.min(lines, 6));
  return [nameOf(label), ...shown.map((text) => element("small", {}, text))];
}

function drawMap(selected, matches) {
  const focus = selected.children.length ? selected : (selected.parent ?? root);
  byId("overview").hidden = !root.children.length;
  byId("crumbs").replaceChildren(...pathTo(selected).map((topic) => linkTo(topic, topic.label.split(", ")[0])));
  map.classList.toggle("zoomed", selected !== root);
  const boxes = layOut(focus);
  const shown = new Set(boxes.map((box) => box.topic));
  for (const [topic, tile] of tiles) {
    if (shown.has(topic)) continue;
    tile.remove();
    tiles.delete(topic);
  }
  for (const box of boxes) {
    const { topic, x, y, width, height, inner = false, size = 0, margin = 0 } = box;
    if (!tiles.has(topic)) tiles.set(topic, map.appendChild(linkTo(topic)));
    const tile = tiles.get(topic);
    tile.className = "tile";
    tile.classList.toggle("inner", inner);
    if (matches) tile.classList.add(matches.has(topic) ? "matched" : "unmatched");
    tile.title = tile.ariaLabel = `${topic.label} (${percent(topic.size / root.size)})`;
    tile.ariaCurrent = topic === selected;
    tile.tabIndex = inner ? -1 : 0;
    tile.replaceChildren(...contentOf(box));
    tile.style.cssText = `left:${x}px; top:${y}px; width:${width}px; height:${height}px; z-index:${+inner};
      font-size:${size}px; padding:${0.75 * margin}px ${margin}px 0`;
    tinted(tile, topic);
  }
}
