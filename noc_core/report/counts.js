// Adds up the counts by column. Pools, intervals and findings come ready-made, from the code of `noc breakdown`.
// A cell is a combination of values, and a span is a first and a last value.
// A filter, `where`, has a value or null for each column.

const { columns = [], cells = [], counts: ownCounts, views, intervals } = data.breakdown ?? {};
columns.forEach((column, number) => Object.assign(column, { number, isOrdered: column.positions.length > 0 }));
const NO_FILTER = columns.map(() => null);

const valueName = (column, value) => column.values[value] || "(empty)";
const spanName = (column, [first, last]) =>
  valueName(column, first) + (last > first ? ` to ${valueName(column, last)}` : "");
const isWithin = (cell, where) => where.every((value, column) => value === null || cells[cell][column] === value);
const isFiltered = () => view.where.some((value) => value !== null);
const filtered = (documents) => documents.filter(({ cell }) => isWithin(cell, view.where));
const sumOver = (counts, [first, last]) => sum(counts.slice(first, last + 1));

function sizeWithin(id, where) {
  if (!columns.length) return data.sizes[id];
  const [held, counts] = ownCounts[id];
  return sum(counts.filter((_, entry) => isWithin(held[entry], where)));
}

// [value]: the documents of the topic and its subtopics.
function countsAlong(topic, column, where) {
  const sums = column.values.map(() => 0);
  for (const leaf of allBelow(topic).filter(({ children }) => !children.length)) {
    const [held, counts] = ownCounts[ownerOf(leaf).id];
    held.forEach((cell, entry) => isWithin(cell, where) && (sums[cells[cell][column.number]] += counts[entry]));
  }
  return sums;
}

// The spans that a chart draws, all their documents, and what was found along them.
function seriesAlong(axis, where) {
  const { spans, thinBelow, findings } = views[where.with(axis.number, "*").join()] ?? { spans: [], findings: [] };
  return {
    spans,
    thinBelow,
    totals: countsAlong(root, axis, where),
    findings: findings.flatMap((finding) =>
      places.has(finding.subject) ? { ...finding, topic: places.get(finding.subject) } : [],
    ),
  };
}

function sharesOf(topic, axis, where, { spans, totals }) {
  const counts = countsAlong(topic, axis, where);
  return spans.map(([first, last, isThin]) => {
    const span = [first, last];
    const [documents, total] = [sumOver(counts, span), sumOver(totals, span)];
    const [low, high] = intervals[total][documents];
    return { span, documents, total, y: documents / total, low, high, isThin, isPooled: last > first };
  });
}
