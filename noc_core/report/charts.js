// Lines and bars. A mark has a value `y`, and may have an interval from `low` to `high`, a `title` and a link.

const LETTERING = 11; // pixels, as are the next three
const BAR_HEIGHT = 18;
const AXIS_WIDTH = 46;
const DOT_ROOM = 7;

// The smallest of 1, 2, 5, 10, 20... that is at least so large.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least * (1 - 1e-9));
}

// The multiples of the step between the two numbers, moved on by the offset.
function ticksBetween(first, last, step, offset = 0) {
  const [from, to] = [Math.ceil((first - offset) / step - 1e-9), Math.floor((last - offset) / step + 1e-9)];
  return Array.from({ length: to - from + 1 }, (_, place) => offset + (from + place) * step);
}

function markOf({ href, title, isThin, isPicked }, ...shapes) {
  const link = href ? { href, tabindex: -1, "aria-label": title, "aria-current": Boolean(isPicked) } : {};
  return shape(
    href ? "a" : "g",
    { class: `mark${isThin ? " thin" : ""}`, ...link },
    title ? shape("title", {}, title) : "",
    ...shapes,
  );
}

// A chart is one stop of the Tab key, and the arrow keys walk its marks.
function frameOf(name, width, height, ...shapes) {
  const drawing = shape(
    "svg",
    { class: "chart", width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": name },
    ...shapes,
  );
  const marks = [...drawing.querySelectorAll("a")];
  (drawing.querySelector('[aria-current="true"]') ?? marks[0])?.setAttribute("tabindex", 0);
  drawing.addEventListener("keydown", (event) => {
    const place = marks.indexOf(event.target);
    const next = {
      ArrowLeft: place - 1,
      ArrowUp: place - 1,
      ArrowRight: place + 1,
      ArrowDown: place + 1,
      Home: 0,
      End: marks.length - 1,
    }[event.key];
    if (event.key === "Enter") location.hash = event.target.getAttribute("href");
    else if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    marks[next]?.focus();
  });
  return drawing;
}

// Each line has a topic, perhaps a hue, and marks. A mark covers the axis `from` one place `to` another.
// The line breaks where nothing lies between two marks, and passes by those that are thin.
function lineChart(name, lines, { extent: [first, last], ticks, lowest = 0, top, format, width, height }) {
  const [left, right, ceiling, floor] = [AXIS_WIDTH, width - 4, 10, height - 20];
  const isSmall = height < 150;
  const across = (x) => left + ((right - left) * (x - first)) / (last - first);
  const up = (y) => floor - ((floor - ceiling) * (Math.min(y, top) - lowest)) / (top - lowest);
  const middle = ({ from, to }) => across((from + to) / 2);
  const drawMark = (mark, isCrowded) => {
    const [x, y, room] = [middle(mark), up(mark.y), across(mark.to) - across(mark.from)];
    const upright = (kind, width, high, low) =>
      shape("rect", { class: kind, x: x - width / 2, width, y: up(high), height: up(low) - up(high) });
    return markOf(
      mark,
      lines.length === 1 ? upright("reach", room, top, lowest) : "",
      mark.high
        ? upright("band", Math.min(room, mark.isThin ? 1.5 : DOT_ROOM / Math.min(lines.length, 3)), mark.high, mark.low)
        : "",
      mark.isPooled ? shape("line", { class: "pool", x1: across(mark.from), x2: across(mark.to), y1: y, y2: y }) : "",
      mark.y > top
        ? shape("path", { class: "dot", d: `M${x},${y - 7} l4,7 h-8 z` })
        : shape("circle", { class: "dot", cx: x, cy: y, r: isCrowded && !mark.isThin ? 1.5 : isSmall ? 2.2 : 3 }),
    );
  };
  const drawLine = ({ marks, topic, hue }) => {
    const steps = marks.map((mark, place) => {
      const before = marks[place - 1];
      const joins = before && !before.isThin && !mark.isThin && !mark.followsGap;
      return `${joins ? "L" : "M"}${middle(mark)},${up(mark.y)}`;
    });
    const isCrowded = marks.length * DOT_ROOM > right - left;
    // A small chart has no room to point at one of thousands of marks, and would be slow to draw them.
    const drawn = isSmall && marks.length > width ? [] : marks.map((mark) => drawMark(mark, isCrowded));
    return tinted(shape("g", {}, shape("path", { class: "line", d: steps.join("") }), ...drawn), topic, hue);
  };
  const levels = ticksBetween(lowest, top, roundStep((top - lowest) / (isSmall ? 4 : 6))).flatMap((y) => [
    shape("line", { class: "rule", x1: left, x2: right, y1: up(y), y2: up(y) }),
    shape("text", { x: left - 6, y: up(y) + 4, "text-anchor": "end" }, format(y)),
  ]);
  const names = ticks.flatMap(([x, text]) => [
    shape("line", { class: "rule", x1: across(x), x2: across(x), y1: floor, y2: floor + 5 }),
    shape(
      "text",
      { x: Math.min(across(x), width - widthOf(text, LETTERING) / 2), y: height - 3, "text-anchor": "middle" },
      text,
    ),
  ]);
  return frameOf(name, width, height, ...levels, ...names, ...lines.map(drawLine));
}

// Each row has a name and bars. A bar is a mark with a `text`, a topic and perhaps a hue.
function barChart(name, rows, { top, width }) {
  const widest = (texts) => Math.max(0, ...texts.map((text) => widthOf(text, LETTERING))) + 8;
  const left = Math.min(widest(rows.map((row) => row.name)), 0.36 * width);
  const right = width - widest(rows.flatMap(({ bars }) => bars.map(({ text }) => text)));
  const across = (y) => left + ((right - left) * Math.min(y, top)) / top;
  const drawBar = (bar, y) =>
    tinted(
      markOf(
        bar,
        shape("rect", { class: "reach", x: left, y, width: width - left, height: BAR_HEIGHT }),
        shape("rect", {
          class: "bar-fill",
          x: left,
          y: y + 2,
          width: across(bar.y) - left,
          height: BAR_HEIGHT - 4,
          rx: 2,
        }),
        bar.high
          ? shape("line", {
              class: "whisker",
              x1: across(bar.low),
              x2: across(bar.high),
              y1: y + BAR_HEIGHT / 2,
              y2: y + BAR_HEIGHT / 2,
            })
          : "",
        shape("text", { x: width, y: y + 13, "text-anchor": "end" }, bar.text),
      ),
      bar.topic,
      bar.hue,
    );
  let height = 2;
  const shapes = rows.flatMap(({ name, bars }) => {
    const y = height;
    height += bars.length * BAR_HEIGHT + (bars.length > 1 ? 8 : 1);
    const label = shape("text", { class: "row-name", x: 0, y: y + 13 }, clipped(name, left - 6, LETTERING));
    return [label, ...bars.map((bar, place) => drawBar(bar, y + place * BAR_HEIGHT))];
  });
  return frameOf(name, width, height, ...shapes);
}
