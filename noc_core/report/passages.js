// A document's text, with its topics' words and the search's hits marked.

const SNIPPET = 280; // characters, as is the next
const LEAD_IN = 60;

// Its phrases and lone words, each as a list of tokens. Places count code points.
function groupsOf({ marks }) {
  const [numbers, groups] = [marks ? marks.split(" ").map(Number) : [], []];
  for (let [index, end] = [0, 0]; index < numbers.length; index += 3) {
    const [gap, length, code] = numbers.slice(index, index + 3);
    if (code % 2 === 0 || !groups.length) groups.push([]);
    groups.at(-1).push({ start: end + gap, end: (end += gap + length), topic: topics.get(code >> 1) });
  }
  return groups;
}

// Each stretch has a start, an end, and the empty element that is to hold its text.
function passage(letters, stretches, hits, from = 0, to = letters.length) {
  const isHit = new Uint8Array(letters.length);
  for (const [start, end] of hits) isHit.fill(1, start, end);
  const passed = document.createDocumentFragment();
  let place = from;
  const write = (holder, end) => {
    while (place < end) {
      const start = place;
      while (place < end && isHit[place] === isHit[start]) place++;
      const text = letters.slice(start, place).join("");
      holder.append(isHit[start] ? element("span", { className: "hit" }, text) : text);
    }
  };
  for (const { start, end, holder } of stretches.filter(({ start, end }) => from <= start && end <= to)) {
    write(passed, start);
    write(passed.appendChild(holder), end);
  }
  write(passed, to);
  return passed;
}

function snippet(each, pattern) {
  const written = [...each.text];
  const hits = hitsIn(each.text, pattern);
  const letters = written.map((letter, place) => (letter === "\n" && written[place + 1] === "\n" ? " ·" : letter));
  // Marking every word of the topic would leave little else.
  const main = topics.get(each.topic);
  const telling = new Set(
    [...main.given.label.split(", "), ...main.words.slice(0, data.listed).map(([text]) => text)].map(unaccented),
  );
  const stretches = groupsOf(each)
    .filter((group) => main !== root && group.some(({ topic }) => topic === main))
    .map((group) => ({
      start: group[0].start,
      end: group.at(-1).end,
      holder: element(group.length > 1 ? "mark" : "b", {}),
    }))
    .filter(
      ({ start, end, holder }) => holder.matches("mark") || telling.has(unaccented(letters.slice(start, end).join(""))),
    );
  if (data.texts !== "whole" || letters.length <= SNIPPET) return [passage(letters, stretches, hits)];
  const nearSpace = (place) => place + letters.slice(place, place + 20).indexOf(" ") + 1;
  const from = !hits.length ? each.excerpt : hits[0][1] < SNIPPET ? 0 : nearSpace(Math.max(hits[0][0] - LEAD_IN, 0));
  const to = Math.min(nearSpace(from + SNIPPET), letters.length);
  return [from ? "… " : "", passage(letters, stretches, hits, from, to), to < letters.length ? "…" : ""];
}
