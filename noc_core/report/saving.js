// Saves a figure as a picture or as a table.
// A figure has a `title`, `panels` with a drawing each, a `table` of rows, and perhaps a `note` and a `legend`.

const MARGIN = 16; // pixels, as is the next
const LINE = 20;
const PANELS_ACROSS = 3;
const LARGEST_PICTURE = 16_000; // pixels a side, since a browser's canvas has a limit
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "opacity",
  "font-size",
  "font-weight",
];

function download(blob, title, extension) {
  const name = `${
    title
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .slice(0, 80)
      .replace(/^-|-$/g, "") || "chart"
  }.${extension}`;
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
}

// A spreadsheet would run a text that starts like a formula. The rule is that of noc's own tables.
function cellOf(value) {
  if (typeof value !== "string") return value ?? "";
  const isNumber = /^[-+](\d+([.,]\d+)*|\.\d+)(e[-+]?\d+)?%?$/i.test(value);
  const inert = !isNumber && /^([\t\r]|[\p{C}\p{Z}]*[-=+@＝＋－＠])/u.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

function saveTable({ title, table }) {
  // Without the byte-order mark, Excel would misread every accent.
  download(
    new Blob(["\ufeff", ...table.map((row) => `${row.map(cellOf).join()}\r\n`)], { type: "text/csv" }),
    title,
    "csv",
  );
}

// Sets the panels in a grid, under the title and the legend.
function sheetOf({ title, note = "", legend = [], panels }) {
  const size = (side) => Math.max(...panels.map(({ drawing }) => Number(drawing.getAttribute(side))));
  const across = Math.min(panels.length, PANELS_ACROSS);
  const [width, height] = [size("width") + MARGIN, size("height") + MARGIN + (panels[0].caption ? LINE : 0)];
  const room = across * width - MARGIN;
  const text = (content, x, y, size, weight, most = room) =>
    shape("text", { x, y, "font-size": size, "font-weight": weight }, clipped(content, most, size, weight));
  const notes = [filterName(), ...note.split(/(?<=\.) /)].filter(Boolean);
  const lines = [
    (y) => text(title, MARGIN, y, 15, 600),
    ...notes.map((sentence) => (y) => shape("g", { class: "note" }, text(sentence, MARGIN, y, 11, 400))),
    ...legend.map(
      ({ name, topic, hue }) =>
        (y) =>
          tinted(shape("g", { class: "key-line" }, text(`● ${name}`, MARGIN, y, 12, 600)), topic, hue),
    ),
  ];
  const top = MARGIN + lines.length * LINE;
  const placed = panels.map(({ caption, drawing }, place) => {
    const [x, y] = [
      MARGIN + (place % across) * width,
      top + Math.floor(place / across) * height + (caption ? LINE : 0),
    ];
    return shape(
      "g",
      { transform: `translate(${x} ${y})` },
      caption ? text(caption, 0, -4, 12, 600, width - MARGIN) : "",
      drawing,
    );
  });
  const whole = { width: room + 2 * MARGIN, height: top + Math.ceil(panels.length / across) * height };
  const paper = shape("rect", { ...whole, fill: "white" });
  return shape(
    "svg",
    { ...whole, class: "sheet", "font-family": typeface },
    paper,
    ...lines.map((line, place) => line(MARGIN + 12 + place * LINE)),
    ...placed,
  );
}

async function savePicture(figure) {
  // A picture has no style sheet, so each shape is told the paint that it gets in the page.
  const sheet = document.body.appendChild(sheetOf(figure));
  const paints = [...sheet.querySelectorAll("*")].map((node) => [
    node,
    PAINT.map((name) => getComputedStyle(node).getPropertyValue(name)),
  ]);
  sheet.remove();
  for (const [node, values] of paints) {
    node.removeAttribute("style");
    values.forEach((value, place) => node.setAttribute(PAINT[place], value));
  }
  const source = new XMLSerializer()
    .serializeToString(sheet)
    .replace(/[\p{Cc}\ufffe\uffff]/gu, " ")
    .toWellFormed();
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
  await image.decode();
  const zoom = Math.min(2, LARGEST_PICTURE / Math.max(image.width, image.height));
  const canvas = element("canvas", { width: zoom * image.width, height: zoom * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(blob, figure.title, "png"));
}

// The figure is made only if it is asked for.
function saveButtons(name, figureOf) {
  return [
    ["PNG", "a picture", savePicture],
    ["CSV", "a table", saveTable],
  ].map(([text, kind, save]) => {
    const label = `Save ${name} as ${kind}`;
    const button = element(
      "button",
      { type: "button", className: "quiet", title: label, ariaLabel: `${text}: ${label}` },
      `↓ ${text}`,
    );
    button.addEventListener("click", () => save(figureOf()));
    return button;
  });
}
