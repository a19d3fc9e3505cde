// The list's rows, and the filters that choose among them.

function rowElement(row, data) {
  const dot = make("span", "wa-dot");
  const cited = citationsOf(row);
  const tags = remarksOf(row, data.wording).map(([kind, words]) => make("span", `wa-tag wa-${kind}`, words));
  const others = cited.slice(1).map((each) => each.cite);
  const element = make("div", row.key ? "wa-row" : "wa-row wa-minor",
    make("span", "wa-when", row.marked || "undated"),
    dot,
    make("span", "wa-what", make("span", "wa-row-title", row.title), ...tags),
    data.sources.length > 1 && make("span", "wa-cite", make("span", "", cited[0]?.cite), others.length && make("b", "", `(+${others.length})`)));
  element.dataset.dating = dot.dataset.dating = !row.date ? "none" : isInferred(row) ? "inferred" : "firm";
  // Paper has no card, so there the row quotes its first source and names the others.
  if (cited.length) element.dataset.quote = `“${cited[0].quotation}” (${[cited[0].cite, others.join("; ")].filter(Boolean).join("; also ")})`;
  element.tabIndex = -1;
  element.setAttribute("role", "option");
  element.setAttribute("aria-selected", "false");
  return element;
}

const folded = (words) => words.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").toLowerCase();

// `changed` is called whenever the user has chosen otherwise, and `say` shows a problem.
function filterBar(part, changed, say) {
  const [search, source, actor, from, to] = ["search", "by-source", "by-actor", "from", "to"].map(part);
  const pressed = new Set();
  let kinds = {};
  let chips = {};
  let words = new Map();
  let range = [null, null];

  function readRange() {
    const found = [from, to].map((field) => readDate(field.value));
    const wrong = found.findIndex((each) => each.problem);
    say(...(wrong < 0 ? [] : dateProblem(found[wrong], [from, to][wrong], readRange)));
    range = found.map((each) => (each.date ? extent(each.date) : null));
    changed();
  }

  function reset() {
    for (const field of [search, source, actor, from, to]) field.value = "";
    pressed.clear();
    readRange();
  }

  function offer(select, all, options) {
    const kept = select.value;
    select.replaceChildren(new Option(all, ""), ...options.map(([value, name]) => new Option(name, value)));
    select.value = options.some(([value]) => value === kept) ? kept : "";
    select.hidden = options.length < 2 && !select.value;
  }

  search.oninput = source.onchange = actor.onchange = changed;
  from.onchange = to.onchange = readRange;
  part("reset").onclick = () => (reset(), search.focus());
  part("fold").onclick = () => part("fold").setAttribute("aria-expanded", part("fold").ariaExpanded !== "true");

  const count = () => [source.value, actor.value, ...range].filter(Boolean).length + pressed.size;
  return {
    reset,
    isSet: () => count() > 0 || Boolean(search.value.trim()),
    // Offer what the rows have. What was chosen stays chosen.
    fit({ rows, sources, wording }) {
      offer(source, "All sources", sources.map((each) => [each.id, each.name]));
      const actors = firstOfEach(rows.map((row) => row.actor).filter(Boolean), folded).sort((a, b) => a.localeCompare(b));
      offer(actor, "All actors", actors.map((name) => [folded(name), name]));
      const facts = Object.entries({ happened: "happened", ...wording.notFact });
      kinds = {
        ...Object.fromEntries(facts.map(([value, name]) => [name, (row) => row.factuality === value])),
        undated: (row) => !row.date,
        unsure: (row) => isUnsure(row, wording),
        "in conflict": (row) => row.conflicts.length > 0,
        corrected: (row) => row.corrected.length > 0,
      };
      const toggle = (name) => () => (pressed.delete(name) || pressed.add(name), changed());
      chips = Object.fromEntries(Object.keys(kinds).map((name) => [name, button("wa-chip", toggle(name))]));
      part("kinds").replaceChildren(...Object.values(chips));
      const said = (row) => [row.title, row.actor, row.note, row.when, row.date, ...row.mentions.map((each) => each.quotation)];
      words = new Map(rows.map((row) => [row, folded(said(row).join(" "))]));
    },
    // Count among these rows.
    describe(rows) {
      for (const [name, chip] of Object.entries(chips)) {
        const number = rows.filter(kinds[name]).length;
        chip.replaceChildren(name, " ", make("span", "wa-count", String(number)));
        chip.setAttribute("aria-pressed", pressed.has(name));
        chip.hidden = !pressed.has(name) && (!number || (name === "happened" && number === rows.length));
      }
      part("fold").textContent = count() ? `Filters (${count()})` : "Filters";
      part("reset").hidden = !this.isSet();
    },
    // The rows that pass. A range of dates leaves out the undated.
    apply(rows) {
      const terms = folded(search.value).split(/\s+/).filter(Boolean);
      const [first, last] = range;
      const [inSource, byActor] = [source.value, actor.value];
      return rows.filter((row) =>
        terms.every((term) => words.get(row).includes(term)) &&
        (!inSource || row.mentions.some((mention) => mention.source === inSource)) &&
        (!byActor || folded(row.actor ?? "") === byActor) &&
        (!pressed.size || [...pressed].some((name) => kinds[name](row))) &&
        (!first || (row.date && extent(row.end ?? row.date)[1] > first[0])) &&
        (!last || (row.date && extent(row.date)[0] < last[1])));
    },
  };
}
