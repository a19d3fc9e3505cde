// The view's state: its rows, the selection, the answers and the corrections.

function start(root) {
  const found = {};
  const part = (name) => (found[name] ??= root.querySelector(`.wa-app .wa-${name}`));
  const say = (...children) => part("message").replaceChildren(...children);
  const [list, card] = [part("rows"), part("card")];
  const text = sourcePane(part("text"));
  const filters = filterBar(part, () => (filter(), paintSource()), say);

  let data = JSON.parse(root.querySelector(".wa-data").textContent);
  let holder = savedPage(data);
  let showsAll = data.all;
  let answers = data.answers;
  // The corrections that the data came with, those made since, and those that were last saved.
  const earlier = data.corrections;
  let made = [];
  let saved = "[]";
  let isBusy = false;

  let elements = new Map();
  let passing = [];
  let selected = null;
  let stop = null;
  let source = data.sources[0];
  // The row that waits for the user to choose another to merge it into.
  let merging = null;

  const rowAt = (place) => data.rows.find((row) => row.mentions.some((each) => samePlace(each, place)));
  const answered = () => answers[0]?.quotes.flatMap((quote) => quote.map(([, place]) => place).filter(Boolean)) ?? [];
  const listed = () => data.rows.filter((row) => !elements.get(row).hidden);
  const name = (row) => nameOf(row, data.sources, [...earlier, ...made]);

  function filter() {
    const matching = filters.apply(data.rows);
    const key = data.rows.filter((row) => row.key);
    passing = showsAll ? matching : matching.filter((row) => row.key);
    const shown = new Set(passing);
    // The selected row stays, for an answer or the source may lead to one that the filters leave out.
    for (const [row, element] of elements) {
      const isHidden = !shown.has(row) && row !== selected;
      if (element.hidden !== isHidden) element.hidden = isHidden;
    }
    filters.describe(showsAll ? data.rows : key);
    for (const [kind, label, rows] of [["key", "Key", key], ["all", "All", data.rows]]) {
      part(kind).replaceChildren(label, " ", make("span", "wa-count", rows.length.toLocaleString("en")));
      part(kind).setAttribute("aria-pressed", showsAll === (kind === "all"));
    }
    const sources = data.sources.length > 1 ? ` from ${counted(data.sources.length, "source")}` : "";
    part("summary").textContent = `${passing.length.toLocaleString("en")} of ${counted(data.rows.length, "event")}${sources}`;
    const more = matching.length - passing.length;
    const none = !data.rows.length ? "No events found." : filters.isSet() ? "No row matches." : "No key events found.";
    part("rest").replaceChildren(passing.length ? "" : `${none} `, more ? button("wa-link", () => showAll(true), `Show ${counted(more, "more event")}`) : "");
    moveStop();
  }

  // The list is one stop for the Tab key.
  function moveStop() {
    if (stop) stop.tabIndex = -1;
    stop = elements.get(selected) ?? (stop?.isConnected && !stop.hidden ? stop : elements.get(passing[0]));
    if (stop) stop.tabIndex = 0;
  }

  function showAll(on) {
    const isLost = part("rest").contains(document.activeElement);
    showsAll = on;
    filter();
    paintSource();
    if (isLost) stop?.focus({ preventScroll: true });
  }

  function paintSource(focus) {
    source = data.sources.find((each) => each.id === (focus?.source ?? source?.id)) ?? data.sources[0];
    const kind = (each) => (place) => ({ source: place.source, start: place.start, end: place.end, kind: each });
    text.show(source, [
      ...passing.flatMap((row) => row.mentions).map(kind("event")),
      ...answered().map(kind("answered")),
      ...(selected?.mentions ?? []).map(kind("chosen")),
      ...(selected?.evidence ?? []).map(kind("time")),
      ...(selected?.conflicts ?? []).flatMap((each) => each.evidence).map(kind("disputed")),
    ], focus);
    part("source-name").textContent = source ? [source.name, source.written && `written ${source.written}`].filter(Boolean).join(" · ") : "";
  }

  function fillCard(children) {
    const hint = "Select a row, or a word in the source, to see why it has its date and to correct it.";
    card.replaceChildren(...(children ?? [make("div", "wa-hint", hint)]));
    card.scrollTop = part("panel").scrollTop = 0;
    root.classList.toggle("wa-open", Boolean(children) && !merging);
  }

  function select(row, { place = row?.mentions[0], focus = false } = {}) {
    const hadFocus = card.contains(document.activeElement);
    const needsFilter = [selected, row].some((each) => each && !passing.includes(each));
    elements.get(selected)?.setAttribute("aria-selected", "false");
    elements.get(row)?.setAttribute("aria-selected", "true");
    selected = row ?? null;
    (needsFilter ? filter : moveStop)();
    fillCard(row && rowCard(row, data, cardActions(row)));
    paintSource(place);
    if (row) reveal(elements.get(row), part("scroll"));
    if (focus || hadFocus) stop?.focus({ preventScroll: true });
  }

  function openForm(heading, row, save) {
    fillCard(rowForm(heading, row, data.wording, save, () => select(selected, { focus: true })));
    card.querySelector("input").focus({ preventScroll: true });
  }

  function cardActions(row) {
    const set = (fields) => (Object.keys(fields).length ? correct({ action: "set", at: name(row), ...fields }, { ...row, ...fields }) : select(row));
    return {
      set,
      close: () => select(null),
      show: (place) => (paintSource(place), reveal(part("text"), part("panel"))),
      edit: () => openForm("Edit the row", row, set),
      split: (mention) => correct({ action: "split", at: quoteOf(mention, data.sources) }, { mentions: [mention] }),
      move(step) {
        const rows = listed();
        const other = rows[rows.indexOf(row) + step];
        if (!other) return say(`It is the ${step < 0 ? "first" : "last"} row already.`);
        return correct({ action: "move", at: name(row), [step < 0 ? "before" : "after"]: name(other) }, row);
      },
      merge() {
        merging = row;
        // On a phone the card gives way to the list and its search.
        root.classList.remove("wa-open");
        say(`Choose the row that tells the same event as “${row.title}”: click it, or press Enter on it.`, button("wa-button", stopMerging, "Cancel"));
        stop.focus({ preventScroll: true });
      },
    };
  }

  function stopMerging() {
    merging = null;
    root.classList.toggle("wa-open", Boolean(selected));
    say();
    stop?.focus({ preventScroll: true });
  }

  function choose(row, options) {
    if (!merging) return select(row, options);
    const merged = merging;
    stopMerging();
    return merged === row ? select(row) : correct({ action: "merge", at: name(merged), into: name(row) }, row);
  }

  // Show new data. Ids change with the order, so the row to select is found by its words.
  function draw(next, like) {
    const label = card.contains(document.activeElement) && document.activeElement.textContent;
    const [hadFocus, scrolled] = [root.contains(document.activeElement), part("scroll").scrollTop];
    data = next;
    merging = selected = null;
    part("title").textContent = data.title;
    part("undo").hidden = !made.length;
    const warnings = data.warnings.map((each) => make("div", "", each.message));
    part("warnings").replaceChildren(make("summary", "", counted(warnings.length, "warning")), ...warnings);
    part("warnings").hidden = !warnings.length;
    elements = new Map(data.rows.map((row) => [row, rowElement(row, data)]));
    list.replaceChildren();
    for (const element of elements.values()) list.append(element);
    filters.fit(data);
    filter();
    markAnswers();
    part("scroll").scrollTop = scrolled;
    select(like && (like.mentions?.length ? rowAt(like.mentions[0]) : data.rows.findLast((row) => row.title === like.title)));
    const same = [...card.querySelectorAll("button")].find((each) => each.textContent === label);
    if (hadFocus && (same || !root.contains(document.activeElement) || document.activeElement.hidden)) (same ?? stop)?.focus({ preventScroll: true });
  }

  // A few are shown at once, unless the user is told of their kinds in another place.
  function openWarnings(...told) {
    part("warnings").open = data.warnings.length < 3 && data.warnings.some((each) => !["reference_date", ...told].includes(each.kind));
  }

  function markAnswers() {
    const go = (place) => (rowAt(place) ? select(rowAt(place), { place }) : paintSource(place));
    part("answers").replaceChildren(...answers.map((answer) => answerCard(answer, go)));
    part("answers").hidden = !answers.length;
    part("answers").scrollTop = 0;
    const places = new Set(answered().map((place) => `${place.source} ${place.start}`));
    for (const [row, element] of elements) {
      element.classList.toggle("wa-answering", row.mentions.some((each) => places.has(`${each.source} ${each.start}`)));
    }
  }

  // One thing at a time. A failure is shown, and changes nothing.
  async function attempt(work) {
    if (isBusy) return;
    root.setAttribute("aria-busy", (isBusy = true));
    say();
    try {
      await work();
    } catch (error) {
      say(error.message);
    } finally {
      root.setAttribute("aria-busy", (isBusy = false));
    }
  }

  const useCorrections = (corrections, like, isNew) => attempt(async () => {
    const next = await holder.correct(corrections);
    const own = `Correction ${earlier.length + corrections.length} `;
    const refusal = isNew && next.warnings.find((each) => each.kind === "correction_unapplied" && each.message.startsWith(own));
    if (refusal) throw new Error(refusal.message.replace(/^.*?: /, "That cannot be done: "));
    made = corrections;
    draw(next, like);
    root.dispatchEvent(new Event("corrected"));
  });
  const correct = (correction, like) => useCorrections([...made, correction], like, true);
  const undo = () => made.length && useCorrections(made.slice(0, -1), selected);
  const isUnsaved = () => made.length > 0 && JSON.stringify(made) !== saved;

  function saveCorrections() {
    download("corrections.json", `${JSON.stringify({ format: 1, corrections: [...earlier, ...made] }, null, 2)}\n`);
    saved = JSON.stringify(made);
  }

  const exportAs = (format) => attempt(async () => {
    const asked = { rows: passing, all: showsAll, isFiltered: filters.isSet(), corrections: made };
    const { content, suffix, messages } = await holder.export(format, asked);
    download(`chronology.${suffix}`, content);
    say(messages.join(" "));
  });

  function fillMenu() {
    const item = (action, words) => button("", () => ((part("menu").open = false), part("menu").firstElementChild.focus(), action()), words);
    const number = earlier.length + made.length;
    part("choices").replaceChildren(
      make("div", "wa-hint", `The ${counted(passing.length, "row")} shown`),
      ...Object.entries(holder.formats).map(([format, words]) => item(() => exportAs(format), words)),
      item(() => print(), "Print"),
      Object.assign(item(saveCorrections, number ? `Save ${counted(number, "correction")} (.json)` : "No corrections to save"), { disabled: !number, className: "wa-apart" }));
  }

  part("key").onclick = () => showAll(false);
  part("all").onclick = () => showAll(true);
  part("undo").onclick = undo;
  part("menu").firstElementChild.onclick = fillMenu;
  // A press on the button would drop the words that are selected in the source.
  part("add").onmousedown = (event) => event.preventDefault();
  part("add").onclick = () => {
    const place = text.selection();
    const at = place && quoteOf(place, data.sources);
    openForm(at ? "Add a row for the selected words" : "Add a row", { factuality: "happened" }, (fields) =>
      correct({ action: "add", ...(at && { at }), ...fields }, { title: fields.title }));
    if (at) card.querySelector("input").value = at.exact.replace(/\s+/g, " ");
  };

  const rowOf = (target) => data.rows.find((row) => elements.get(row).contains(target));
  list.onclick = ({ target }) => rowOf(target) && choose(rowOf(target), { focus: true });
  list.onkeydown = (event) => {
    const rows = listed();
    const here = rows.indexOf(rowOf(event.target));
    const by = (steps) => (selected ? Math.min(Math.max(here + steps, 0), rows.length - 1) : here);
    const places = { ArrowDown: by(1), ArrowUp: by(-1), PageDown: by(10), PageUp: by(-10), Home: 0, End: rows.length - 1, " ": here, Enter: here };
    if (!(event.key in places) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key !== "Enter") select(rows[places[event.key]], { focus: true });
    else if (rows[here] === selected && !merging) card.querySelector(".wa-actions button").focus();
    else choose(rows[here], { focus: true });
  };
  part("text").onclick = ({ target }) => {
    const at = Number(target.dataset.start);
    const holds = (each) => each.source === source.id && each.start <= at && at < each.end;
    const row = getSelection().isCollapsed && [...passing, ...data.rows].find((each) => each.mentions.some(holds));
    if (row) choose(row, { place: row.mentions.find(holds) });
  };
  root.onkeydown = (event) => {
    const isTyping = event.target.matches("input, textarea, select");
    if (event.key === "Escape") {
      if (part("menu").open) (part("menu").open = false), part("menu").firstElementChild.focus();
      else if (merging) stopMerging();
      else if (card.querySelector("form")) select(selected, { focus: true });
      else if (!isTyping) select(null, { focus: list.contains(event.target) });
    } else if (!isTyping && event.key === "/") (event.preventDefault(), part("search").focus());
    else if (!isTyping && event.key === "z" && (event.ctrlKey || event.metaKey)) (event.preventDefault(), undo());
  };
  root.onpointerdown = ({ target }) => part("menu").contains(target) || (part("menu").open = false);
  addEventListener("beforeunload", (event) => root.isConnected && isUnsaved() && event.preventDefault());

  root.querySelector(".wa-plain").remove();
  root.querySelector(".wa-app").hidden = false;
  draw(data);
  openWarnings();

  // What the server's page needs.
  return {
    corrections: () => made,
    isUnsaved,
    // `next` is the data after `corrections`.
    open(nextHolder, next, corrections) {
      [holder, made, answers] = [nextHolder, corrections, []];
      say();
      draw(next);
      part("scroll").scrollTop = 0;
      openWarnings("ambiguous_date", "unreadable");
    },
    clear: () => (([made, showsAll] = [[], false]), filters.reset()),
    // The newest is first, and is marked in the source and the list. Only a new one is brought into sight.
    setAnswers(given, isNew) {
      answers = given;
      markAnswers();
      paintSource(isNew ? answered()[0] : undefined);
      const row = isNew && list.querySelector(".wa-answering:not([hidden])");
      if (row) reveal(row, part("scroll"));
    },
  };
}

// Notebooks run a copy of this script for each output, and not always from inside it.
for (const root of document.querySelectorAll(".wa")) {
  if (!root.whenabouts && root.querySelector(".wa-data")) root.whenabouts = start(root);
}
