// The card of the selected row: why it has its date, its words in each source, and its corrections.

const FIRST_QUOTES = 3;

function stressed(quotation, words) {
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])${words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\p{L}\\p{N}])`, "gu");
  const found = [...quotation.matchAll(whole)];
  // Of two equal words, only the source below can show which is meant.
  if (found.length !== 1) return [quotation];
  return [quotation.slice(0, found[0].index), make("mark", "", words), quotation.slice(found[0].index + words.length)];
}

function cardHead(title, close) {
  const closer = button("wa-close", close, "×");
  closer.setAttribute("aria-label", "Close");
  return make("div", "wa-card-head", make("div", "wa-card-title", title), closer);
}

// `does` has a function for each thing that a user may ask for.
function rowCard(row, data, does) {
  const quote = (mention) => {
    const words = data.sources.find((each) => each.id === mention.source).text.slice(mention.start, mention.end);
    const isLater = mention !== row.mentions[0];
    return make("div", "wa-quote",
      make("div", "wa-words", ...stressed(mention.quotation, words.replace(/\s+/g, " "))),
      button("wa-link", () => does.show(mention), mention.cite, mention.copy && " (a copy)"),
      isLater && button("wa-link", () => does.split(mention), "Not the same event"));
  };
  const conflict = ({ date, words, evidence, mentions }) => {
    const [place] = [...evidence, ...mentions];
    return make("div", "wa-dispute", `Also dated ${words}.`,
      place && button("wa-link", () => does.show(place), "Show"),
      button("wa-link", () => does.set({ date }), "Use this date"));
  };
  const rest = row.mentions.slice(FIRST_QUOTES);
  const more = button("wa-link", () => {
    const quotes = rest.map(quote);
    more.replaceWith(...quotes);
    quotes[0].querySelector("button").focus();
  }, counted(rest.length, "more mention"));
  const sureness = row.date && row.basis !== "corrected" && ` Confidence: ${Math.min(Math.round(100 * row.confidence), 99)}%.`;
  const remarks = remarksOf(row, data.wording).filter(([kind]) => kind !== "conflict");
  return [
    cardHead(row.title, does.close),
    make("div", "wa-card-date", make("b", "", row.when || "Undated"), ...remarks.map(([kind, words]) => make("span", `wa-tag wa-${kind}`, words))),
    make("div", "wa-why", row.why, sureness),
    ...row.conflicts.map(conflict),
    ...row.mentions.slice(0, FIRST_QUOTES).map(quote),
    rest.length && more,
    row.typical && make("div", "wa-typical", row.typical),
    make("div", "wa-actions",
      button("wa-button", does.edit, "Edit"),
      button("wa-button", () => does.set({ key: !row.key }), row.key ? "Not key" : "Make key"),
      button("wa-button", () => does.move(-1), "Earlier"),
      button("wa-button", () => does.move(1), "Later"),
      button("wa-button", does.merge, "Merge into…")),
  ].filter(Boolean);
}

// The form for a row's fields. `save` is given those that differ from `row`'s.
function rowForm(heading, row, wording, save, cancel) {
  const input = (value, more) => Object.assign(make("input"), { value: value ?? "", spellcheck: false, ...more });
  const kinds = Object.entries({ happened: "happened", ...wording.notFact });
  const fields = {
    title: input(row.title, { required: true }),
    date: input(row.date?.replace("T", " "), { placeholder: "2024-03-05 or March 2024" }),
    end: input(row.end?.replace("T", " ")),
    actor: input(row.actor),
    factuality: make("select", "", ...kinds.map(([value, words]) => new Option(words, value, false, value === row.factuality))),
    note: Object.assign(make("textarea"), { value: row.note ?? "", rows: 1, spellcheck: false }),
  };
  const problem = make("div", "wa-problem");
  problem.setAttribute("role", "alert");
  const labels = Object.entries(fields).map(([name, field]) =>
    make("label", `wa-field-${name}`, make("span", "", name[0].toUpperCase() + name.slice(1)), Object.assign(field, { name })));
  const actions = make("div", "wa-actions", make("button", "wa-button wa-primary", "Save"), button("wa-button", cancel, "Cancel"));
  const form = make("form", "wa-form", ...labels, problem, actions);
  const refuse = (field, found) => {
    problem.replaceChildren(...dateProblem(found, field, () => form.requestSubmit()));
    (problem.querySelector("button") ?? field).focus();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.value.trim().toWellFormed() || null]));
    if (!values.title) return refuse(fields.title, { problem: "A row needs a title." });
    values.title = values.title.replace(/\s+/g, " ");
    for (const name of ["date", "end"]) {
      const found = readDate(fields[name].value);
      if (found.problem) return refuse(fields[name], found);
      values[name] = found.date;
    }
    if (values.end && !mayEnd(values.date, values.end)) return refuse(fields.end, { problem: "The end needs a date that is not after it." });
    return save(Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (row[name] ?? null))));
  };
  return [cardHead(heading, cancel), form];
}

function answerCard({ question, text, refused, quotes }, go) {
  const quote = (stretches) => make("div", "wa-words", ...stretches.map(([words, place]) => (place ? button("wa-match", () => go(place), words) : words)));
  return make("div", "wa-answer",
    make("div", "wa-question", question),
    text && make("div", refused ? "wa-refusal" : "wa-reply", text),
    ...quotes.map(quote));
}
