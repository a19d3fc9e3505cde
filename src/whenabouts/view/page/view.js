// Selection, filters and keys. Users' text reaches the page only as text nodes.
(() => {
  "use strict";

  const FIRST_LINKS = 2;
  const FIRST_CHARTS = 3;
  const UNIT_INITIALS = { second: "s", minute: "m", hour: "h", day: "d", week: "w", month: "mo", year: "y", decade: "de", century: "c" };

  const make = (tag, className, ...children) => {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
  };
  const button = (className, action, ...children) =>
    Object.assign(make("button", className, ...children), { type: "button", onclick: action });
  const note = (text) => make("span", "wa-note", text);
  const percent = (share) => `${Math.round(100 * share)}%`;
  const numbers = (list) => (list ? list.split(" ").map(Number) : []);
  const phrase = ([before, word, after]) => [before, make("span", "wa-word", word), after];

  // Unlike scrollIntoView, this leaves the notebook around the pane where it is.
  function reveal(element, pane) {
    const inner = element.getBoundingClientRect();
    const outer = pane.getBoundingClientRect();
    if (inner.top < outer.top + 32 || inner.bottom > outer.bottom - 4) {
      pane.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
    }
  }

  function histogram([heading, labels], chosen, shares) {
    const columns = labels.map((label, at) => {
      const column = make("span", label === chosen ? "wa-chosen" : "");
      column.style.height = percent(shares[at] / (Math.max(...shares) || 1));
      column.title = `${label} ${percent(shares[at])}`;
      return column;
    });
    const chart = make("div", "wa-columns", ...columns);
    chart.setAttribute("role", "img");
    chart.setAttribute("aria-label", columns.map((column) => column.title).join(", "));
    const letters = labels.length > 8 ? 1 : labels.length > 4 ? 2 : 3;
    const initials = labels.map((label) => make("span", "", UNIT_INITIALS[label] ?? label.slice(0, letters)));
    const axis = make("div", "wa-initials", ...initials);
    axis.setAttribute("aria-hidden", "true");
    const choice = make("div", "wa-choice", `${chosen} `, note(percent(shares[labels.indexOf(chosen)])));
    return make("div", "", make("div", "wa-note", heading), choice, chart, axis);
  }

  // The children of the card that describes `event`. `go` selects another event, or none.
  function describe(data, event, go) {
    const link = ([other, probability]) => {
      const chip = button("wa-chip", () => go(other), ...phrase(data.events[other].phrase));
      chip.dataset.status = data.events[other].status;
      if (typeof probability === "number") chip.append(" ", note(percent(probability)));
      return chip;
    };
    const someOf = (links) => {
      const rest = links.slice(FIRST_LINKS).map(link);
      const more = button("wa-chip wa-note", () => (more.replaceWith(...rest), rest[0].focus()), `+${rest.length}`);
      more.setAttribute("aria-label", `${rest.length} more`);
      return [...links.slice(0, FIRST_LINKS).map(link), ...(rest.length ? [more] : [])];
    };
    const time = (at) => {
      const [words, value] = data.times[at];
      return make("span", "wa-chip wa-chip-time", words, ...(value === words ? [] : [" ", note(value)]));
    };
    const evidence = [
      ...event.times.map(time),
      ...(event.byDate ? [make("span", "wa-chip", "date of writing ", note(data.date))] : []),
    ];
    const lines = [
      ...event.facts.map(([term, words, how]) => [term, [make("span", "wa-choice", words), note(how)]]),
      ["Evidence", evidence.length ? evidence : [make("span", "wa-term", "no date")]],
      ...(event.via.length ? [["Through", event.via.map((other) => link([other]))]] : []),
      ...(event.unused.length ? [["Not used", event.unused.map(time)]] : []),
      ...event.related.map(([term, links]) => [term, someOf(links)]),
    ];
    const cells = lines.flatMap(([term, values]) => [make("span", "wa-term", term), make("span", "wa-values", ...values)]);
    const charts = event.charts.map(([name, chosen, shares]) => histogram(data.charts[name], chosen, shares));
    const rest = charts.splice(FIRST_CHARTS);
    const close = button("wa-close", () => go(null), "×");
    close.setAttribute("aria-label", "Close");
    return [
      make("div", "wa-card-head", make("span", "wa-phrase", ...phrase(event.phrase)), note(`rank ${event.rank}`), close),
      make("div", "wa-facts", ...cells),
      make("div", "wa-charts", ...charts),
      ...(rest.length ? [make("details", "", make("summary", "", "More of what is typical"), make("div", "wa-charts", ...rest))] : []),
    ];
  }

  function start(root) {
    const all = (selector) => [...root.querySelectorAll(selector)];
    const [text, chart, card, hint] = [".wa-text", ".wa-chart", ".wa-card", ".wa-hint"].map((name) => root.querySelector(name));
    const data = JSON.parse(root.querySelector(".wa-data").textContent);
    if (!data.events.length) return;

    // By an event's place in the text: its row, and its pieces of text.
    const rows = [];
    const words = data.events.map(() => []);
    const times = data.times.map(() => []);
    for (const row of all(".wa-row")) rows[row.dataset.events] = row;
    for (const word of all(".wa-event")) for (const at of numbers(word.dataset.events)) words[at].push(word);
    for (const time of all(".wa-time")) for (const at of numbers(time.dataset.times)) times[at].push(time);
    const sides = [
      { pane: text, order: [...data.events.keys()], element: (at) => words[at][0] },
      { pane: chart, order: all(".wa-row").map((row) => Number(row.dataset.events)), element: (at) => rows[at] },
    ];
    for (const element of all("[data-events]")) element.tabIndex = -1;
    const shown = (at) => !rows[at].hidden;
    const paint = (name, elements) => {
      for (const element of all(`.${name}`)) element.classList.remove(name);
      for (const element of elements) element.classList.add(name);
    };
    let selected = null;

    // Each side is one stop for the Tab key.
    function moveStops(at) {
      for (const side of sides) {
        if (side.stop !== undefined) side.element(side.stop).tabIndex = -1;
        side.stop = [at, side.stop, ...side.order].find((each) => rows[each] && shown(each));
        if (side.stop !== undefined) side.element(side.stop).tabIndex = 0;
      }
    }

    function select(at, focused) {
      if (at !== null && !shown(at)) toggle(root.querySelector(`.wa-filter[data-status="${data.events[at].status}"]`));
      rows[selected]?.setAttribute("aria-selected", "false");
      rows[at]?.setAttribute("aria-selected", "true");
      selected = at;
      const event = data.events[at];
      paint("wa-selected", event ? [rows[at], ...words[at]] : []);
      paint("wa-lit", event ? event.times.flatMap((time) => times[time]) : []);
      paint("wa-picked", event ? all(`.wa-match[data-event="${at}"]`) : []);
      card.hidden = !event;
      hint.hidden = Boolean(event);
      card.replaceChildren(...(event ? describe(data, event, (other) => select(other, sides[1])) : []));
      moveStops(at);
      if (event) {
        card.dataset.status = event.status;
        card.parentElement.scrollTop = 0;
        for (const side of sides) reveal(side.element(at), side.pane);
      }
      if (focused?.stop !== undefined) focused.element(focused.stop).focus({ preventScroll: true });
    }

    function toggle(filter) {
      const on = filter.getAttribute("aria-pressed") !== "true";
      filter.setAttribute("aria-pressed", on);
      for (const row of all(`.wa-row[data-status="${filter.dataset.status}"]`)) row.hidden = !on;
      for (const word of all(".wa-event")) word.classList.toggle("wa-off", !numbers(word.dataset.events).some(shown));
      for (const section of all(".wa-section")) section.hidden = !section.querySelector(".wa-row:not([hidden])");
      root.querySelector(".wa-empty").hidden = sides[0].order.some(shown);
      if (selected !== null && !shown(selected)) select(null);
      moveStops(selected);
    }

    // A time stands for the first event that it is tied to.
    function eventAt(target) {
      const element = target.closest("[data-events], [data-times]");
      const dated = numbers(element?.dataset.times).flatMap((time) => sides[0].order.filter((at) => [...data.events[at].times, ...data.events[at].unused].includes(time)));
      dated.sort((a, b) => data.events[a].via.length - data.events[b].via.length);
      return [...numbers(element?.dataset.events), ...dated].find(shown);
    }

    function onKey(side, key) {
      const order = side.order.filter(shown);
      const here = order.indexOf(side.stop);
      const by = (steps) => (selected === null ? here : Math.min(Math.max(here + steps, 0), order.length - 1));
      const places = {
        ArrowDown: by(1), ArrowRight: by(1), ArrowUp: by(-1), ArrowLeft: by(-1), PageDown: by(10), PageUp: by(-10),
        Home: 0, End: order.length - 1, Enter: here, " ": here,
      };
      if (!order.length || !(key.key in places) || key.altKey || key.ctrlKey || key.metaKey) return;
      key.preventDefault();
      key.stopPropagation();
      select(order[places[key.key]], side);
    }

    for (const side of sides) {
      side.pane.addEventListener("keydown", (key) => onKey(side, key));
      side.pane.addEventListener("click", ({ target }) => {
        const at = eventAt(target);
        if (at !== undefined) select(at, side);
      });
      side.pane.addEventListener("pointerover", ({ target }) => {
        const at = eventAt(target);
        paint("wa-hover", at === undefined ? [] : [rows[at], ...words[at]]);
      });
      side.pane.addEventListener("pointerleave", () => paint("wa-hover", []));
    }
    for (const filter of all(".wa-filter")) filter.addEventListener("click", () => toggle(filter));
    for (const match of all(".wa-match:not([data-event=''])")) match.addEventListener("click", () => select(Number(match.dataset.event)));
    root.addEventListener("keydown", ({ key, target }) => {
      if (key === "Escape") select(null, card.contains(target) ? sides[1] : undefined);
    });
    moveStops(null);
  }

  // Notebooks run a copy of this script for each output, and not always from inside it.
  for (const root of document.querySelectorAll(".wa")) {
    if (!root.whenaboutsStarted && root.querySelector(".wa-data")) {
      root.whenaboutsStarted = true;
      start(root);
    }
  }
})();
