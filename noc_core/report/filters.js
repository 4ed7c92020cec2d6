// The filter, which holds for the whole page, and the choice of the column to chart.

const filterChoices = columns.map((column) =>
  element("select", {}, option("", "all"), ...column.values.map((_, value) => option(value, valueName(column, value)))),
);

// All that the figures are limited to, with `--where`.
function filterName() {
  const chosen = columns
    .filter(({ number }) => view.where[number] !== null)
    .map((each) => `${each.name} is ${valueName(each, view.where[each.number])}`);
  const all = [...givenConditions(), ...chosen];
  return all.length ? `Only where ${all.join(", and ")}.` : "";
}

const givenConditions = () =>
  Object.entries(data.where ?? {}).map(
    ([name, values]) => `${name} is ${values.map((value) => value || "(empty)").join(" or ")}`,
  );

// A column that the filter holds fixed can be no axis, and the usual axis comes back when it is free again.
function refiltered(where) {
  const isKept = view.axis && view.axis !== usualAxis(view.where) && where[view.axis.number] === null;
  return { ...FRESH, where, axis: isKept ? view.axis : usualAxis(where) };
}

function drawFilters() {
  byId("filters").hidden = !columns.length;
  filterChoices.forEach((choice, column) => {
    choice.value = view.where[column] ?? "";
    choice.classList.toggle("pressed", view.where[column] !== null);
  });
  Object.assign(byId("clear"), { hidden: !isFiltered(), href: addressOf(refiltered(NO_FILTER)) });
  const free = columns.filter(({ number }) => view.where[number] === null);
  byId("axis-choice").hidden = free.length < 2;
  byId("axis").replaceChildren(...free.map(({ name, number }) => option(number, name)));
  byId("axis").value = view.axis?.number;
}

function listenToFilters() {
  byId("filter-list").append(
    ...filterChoices.map((choice, column) => element("label", {}, element("span", {}, columns[column].name), choice)),
  );
  filterChoices.forEach((choice, column) =>
    choice.addEventListener("change", () =>
      go(refiltered(view.where.with(column, choice.value ? Number(choice.value) : null))),
    ),
  );
  byId("axis").addEventListener("change", ({ target }) => go({ ...FRESH, axis: columns[target.value] }));
}
