// Lays a column of dates or numbers along an axis that is true to it.

const DAYS_TO_1970 = 719_163; // Python counts days from the year 1

const dayName = (day) => new Date((day - DAYS_TO_1970) * 86_400_000).toISOString().slice(0, 10);

// For each period: how many make a year, and the name of one by its position. A week is named by its Monday.
const CALENDAR = {
  day: { nameAt: dayName },
  week: { nameAt: (week) => dayName(7 * week + 1) },
  month: {
    yearly: 12,
    nameAt: (month) => `${Math.floor((month - 1) / 12)}-${String(((month - 1) % 12) + 1).padStart(2, "0")}`,
  },
  quarter: { yearly: 4, nameAt: (quarter) => `${Math.floor((quarter - 1) / 4)}-Q${((quarter - 1) % 4) + 1}` },
};

// The room that one value takes: a period, or the least distance between two numbers.
function unitOf({ period, positions }) {
  const gaps = positions
    .slice(1)
    .map((position, place) => position - positions[place])
    .filter(Boolean);
  return period || !gaps.length ? 1 : gaps.reduce((least, gap) => Math.min(least, gap));
}

function scaleOf(column, width) {
  const { yearly, nameAt = (position) => String(Number(position.toPrecision(12))) } = CALENDAR[column.period] ?? {};
  const [first, last, unit] = [column.positions[0], column.positions.at(-1), unitOf(column)];
  const room = widthOf(nameAt(last), LETTERING) + 22;
  const least = Math.max(((last - first + unit) * room) / (width - AXIS_WIDTH), unit);
  const step = !yearly
    ? roundStep(least)
    : ([1, 2, 3, 6, 12].find((each) => each >= least && yearly % each === 0) ?? yearly * roundStep(least / yearly));
  const ticks = ticksBetween(first, last, step, yearly ? 1 : 0);
  return {
    extent: [first - unit / 2, last + unit / 2],
    ticks: (ticks.length > 1 ? ticks : [...new Set([first, last])]).map((x) => [x, nameAt(x)]),
  };
}

// Gives each mark the stretch of the axis that its span covers.
function placedOn(column, marks) {
  const [{ positions }, unit] = [column, unitOf(column)];
  return marks.map((mark, place) => {
    const [first, last] = mark.span.map((value) => positions[value]);
    const followsGap = place > 0 && first - positions[marks[place - 1].span[1]] > 1.5 * unit;
    return { ...mark, from: first - unit / 2, to: last + unit / 2, followsGap };
  });
}
