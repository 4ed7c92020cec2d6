// The selected topic: its figures, words, phrases and documents.

function bar(text, own, all, longest) {
  const item = element(
    "li",
    { title: own === all ? text : `${text}: ${number(own)} of its ${number(all)} tokens` },
    element("span", { className: "text", dir: "auto" }, text),
    element("span", { className: "count" }, number(own)),
  );
  item.style.setProperty("--own", `${(100 * own) / longest}%`);
  item.style.setProperty("--all", `${(100 * all) / longest}%`);
  return item;
}

function drawWords(topic) {
  const relevance = ([, own, all]) => Math.log(own) - (1 - byId("balance").valueAsNumber) * Math.log(all);
  const words = [...topic.words].sort((first, second) => relevance(second) - relevance(first)).slice(0, data.listed);
  // A common word's grey bar runs off the edge, or it would flatten all the others.
  const longest = Math.min(Math.max(...words.map(([, , all]) => all)), 1.3 * Math.max(...words.map(([, own]) => own)));
  byId("words").replaceChildren(...words.map((word) => bar(...word, longest)));
}

function example({ id, parts }) {
  const marked = parts.map(([text, kind]) => (kind ? element(kind === "phrase" ? "mark" : "b", {}, text) : text));
  return element("figure", {}, element("figcaption", {}, id), element("blockquote", { dir: "auto" }, ...marked));
}

function facts(topic) {
  const self = Object.assign(linkTo(topic, `Topic ${topic.id}`), { title: "A link to this topic" });
  if (topic === root) {
    return [self, element("span", {}, topic.tokens
      ? `The root holds the language that all documents share: ${percent(topic.tokens / root.size)} of the tokens.`
      : "The root has no words of its own.")];
  }
  const shown = [self, figure(percent(topic.size / root.size), "of the corpus")];
  if (topic.children.length) shown.push(counted(topic.children.length, "subtopic"));
  shown.push(figure(number(topic.tokens), topic.children.length ? "tokens of its own" : "tokens"));
  if (topic.coherence !== null) {
    const title = "NPMI of the top ten words: -1 if they never share a document, 0 by chance, 1 if always";
    shown.push(Object.assign(figure(topic.coherence.toFixed(2), "coherence"), { title }));
  }
  return shown;
}

function drawTopic(topic) {
  tinted(byId("topic"), topic);
  byId("label").textContent = topic.label;
  byId("facts").replaceChildren(...facts(topic));
  drawWords(topic);
  const longest = Math.max(...topic.phrases.map(({ count }) => count));
  byId("phrases").replaceChildren(...topic.phrases.map(({ text, count }) => bar(text, count, count, longest)));
  const none = data.hasCorpus ? "None of the documents uses this topic." : "Write the report with --corpus to see some.";
  const examples = topic.examples.length ? topic.examples.map(example) : [element("p", { className: "hint" }, none)];
  byId("examples").replaceChildren(...examples);
  byId("words-card").hidden = !topic.words.length;
  byId("phrases-card").hidden = !topic.phrases.length;
  byId("examples-card").hidden = topic === root;
}
