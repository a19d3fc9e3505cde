// Corrections, in the format of docs/corrections.md. A server applies them with timeline/corrections/;
// a saved page has none, and applies those that were made in it here.

const QUOTED_CONTEXT = 40;
const NAMING_WORDS = 3;
const ROW_FIELDS = ["date", "end", "title", "actor", "key", "factuality", "note"];

// A text quote selector. Its lengths and its offset count code points.
function quoteOf(place, sources) {
  const { name, text } = sources.find((source) => source.id === place.source);
  const before = [...text.slice(0, place.start)];
  const after = [...text.slice(place.end, place.end + 2 * QUOTED_CONTEXT + 1)];
  return {
    source: name,
    prefix: before.slice(-QUOTED_CONTEXT).join(""),
    exact: text.slice(place.start, place.end),
    suffix: after.slice(0, QUOTED_CONTEXT).join(""),
    start: before.length,
  };
}

// The present title of each row that was added, by the title that it was added with.
function addedTitles(corrections) {
  const titles = new Map();
  for (const { action, at, title } of corrections) {
    if (action === "add") titles.set(title, title);
    else if (action === "set" && title && at.added) titles.set(at.added, title);
  }
  return titles;
}

function nameOf(row, sources, corrections) {
  if (row.mentions.length) return quoteOf(row.mentions[0], sources);
  const isOwn = ([, title]) => title.trim().replace(/\s+/g, " ") === row.title;
  return { added: [...addedTitles(corrections)].findLast(isOwn)?.[0] ?? row.title };
}

// The place nearest to `wanted`, among rows without this one, at which no date contradicts its own.
function allowedPlace(row, rows, wanted) {
  if (!row.date) return wanted;
  const [start, end] = extent(row.date);
  const first = rows.findLastIndex((other) => other.date && extent(other.date)[1] <= start) + 1;
  const last = rows.findIndex((other) => other.date && end <= extent(other.date)[0]);
  return Math.max(first, last < 0 ? wanted : Math.min(wanted, last));
}

const agree = (a, b) => a.startsWith(b) || b.startsWith(a);
const mayEnd = (date, end) => Boolean(date && end) && extent(end)[1] > extent(date)[0];

// The page's data after `corrections`, which follow those that it came with.
function correctHere(data, corrections) {
  const rows = structuredClone(data.rows);
  const warnings = [...data.warnings];
  const done = [...data.corrections];

  const placeOf = (quote) => {
    const fits = ({ name, text }) => name === quote.source && text.includes(quote.prefix + quote.exact + quote.suffix);
    const { id, text } = data.sources.find(fits);
    const start = [...text].slice(0, quote.start).join("").length;
    return { source: id, start, end: start + quote.exact.length };
  };
  const find = (quote) => {
    if (quote.added) return rows.findLast((row) => row.title === addedTitles(done).get(quote.added));
    const place = placeOf(quote);
    return rows.find((row) => row.mentions.some((each) => samePlace(each, place)));
  };
  const mark = (row, ...changes) => (row.corrected = [...new Set([...row.corrected, ...changes])]);
  const remove = (row) => rows.splice(rows.indexOf(row), 1);
  const put = (row, wanted) => rows.splice(allowedPlace(row, rows, wanted), 0, row);
  const claimOf = ({ date, evidence, mentions }) => {
    const cite = data.sources.length > 1 && mentions.find((each) => each.source === evidence[0]?.source)?.cite;
    return { date, words: writeDate(date) + (cite ? ` (${cite})` : ""), evidence, mentions: [] };
  };
  const newRow = (fields) => ({
    id: `new${done.length}`, date: null, end: null, basis: null, confidence: 0, importance: 1, key: true, actor: null,
    factuality: "happened", note: null, corrected: [], when: "", marked: "", why: "The text gives it no date.",
    offset: null, mentions: [], evidence: [], conflicts: [], typical: "", ...fields,
  });

  function reword(row) {
    const period = [...new Set([row.date, row.end].filter(Boolean))].map(writeDate).join(" – ");
    row.when = row.date ? period : (row.offset?.words ?? "");
    const marks = `${isUnsure(row, data.wording) ? "?" : ""}${row.conflicts.length ? "!" : ""}`;
    row.marked = `${isInferred(row) ? "~" : ""}${row.when} ${marks}`.trim();
  }

  // Date what counts from a row, and move them all as little as their dates allow.
  function settle(row) {
    const moving = [row];
    for (const origin of moving) {
      for (const each of rows) {
        if (each.offset?.from !== origin.id || moving.includes(each) || ["stated", "corrected"].includes(each.basis)) continue;
        const date = origin.date && shifted(origin.date, each.offset.value);
        const why = date ? `Computed: ${each.offset.words} (${writeDate(origin.date)}).` : "The text gives it no date.";
        if (date !== each.date) {
          const confidence = date ? Math.min(each.confidence || data.wording.unsure, origin.confidence) : 0;
          Object.assign(each, { date, why, confidence, basis: date && "computed", end: mayEnd(date, each.end) ? each.end : null });
          reword(each);
        }
        moving.push(each);
      }
    }
    const before = [...rows];
    moving.forEach(remove);
    for (const each of moving) {
      const earlier = new Set(before.slice(0, before.indexOf(each)));
      const wanted = rows.filter((other) => earlier.has(other)).length;
      const origin = rows.findIndex((other) => other.id === each.offset?.from);
      put(each, each === row ? wanted : each.offset.value.startsWith("-") ? Math.min(wanted, origin) : Math.max(wanted, origin + 1));
    }
  }

  function change(row, correction) {
    const given = ROW_FIELDS.filter((name) => name in correction);
    if ("date" in correction) {
      const { date } = correction;
      const claims = [...(row.conflicts.length && row.evidence.length ? [claimOf(row)] : []), ...row.conflicts];
      Object.assign(row, {
        basis: "corrected", confidence: date ? 1 : 0, evidence: [], end: mayEnd(date, row.end) ? row.end : null,
        why: date ? "The date was set by hand." : "The date was removed by hand.",
        conflicts: claims.filter((claim) => date && !agree(claim.date, date)),
      });
    }
    if ("key" in correction) row.importance = Number(correction.key);
    for (const name of given) row[name] = correction[name];
    mark(row, ...given.filter((name) => name !== "note"));
    if ("date" in correction || "end" in correction) reword(row);
    if ("date" in correction) settle(row);
  }

  const actions = {
    set: (correction) => change(find(correction.at), correction),
    add(correction) {
      const place = correction.at && placeOf(correction.at);
      // A few words that are an event already name its row.
      const known = place ? rows.filter((row) => row.mentions.some((each) => each.source === place.source && each.start < place.end && place.start < each.end)) : [];
      if (known.length === 1 && correction.at.exact.split(/\s+/).length <= NAMING_WORDS) {
        mark(known[0], "added");
        return change(known[0], { key: true, ...correction });
      }
      const mentions = place ? [{ ...place, cite: correction.at.source, quotation: correction.at.exact }] : [];
      const told = (row) => (row.mentions[0]?.source === place.source && row.mentions[0].start < place.start ? row.mentions[0].start : -1);
      const last = place && Math.max(-1, ...rows.map(told));
      const row = newRow({ mentions, corrected: ["added"] });
      rows.splice(!place ? rows.length : last < 0 ? 0 : rows.findIndex((each) => told(each) === last) + 1, 0, row);
      return change(row, correction);
    },
    move({ at, before, after }) {
      const [row, other, kept] = [find(at), find(before ?? after), [...rows]];
      const isWrong = () => rows.indexOf(row) < rows.indexOf(other) === Boolean(after);
      remove(row);
      put(row, rows.indexOf(other) + (after ? 1 : 0));
      if (isWrong()) (remove(other), put(other, rows.indexOf(row) + (before ? 1 : 0)));
      if (!isWrong()) return void mark(row, "order");
      rows.splice(0, rows.length, ...kept);
      return `the dates do not let "${row.title}" come ${before ? "before" : "after"} "${other.title}"`;
    },
    merge({ at, into }) {
      const [row, lead] = [find(at), find(into)];
      const worth = ({ basis, confidence }) => ({ corrected: 1e6, stated: 1, computed: 0.7, context: 0.4 }[basis] ?? 0) * confidence;
      const isFiner = (a, b) => a.date && b.date && a.date.length > b.date.length && agree(a.date, b.date);
      const [dating, other] = isFiner(row, lead) || (worth(row) > worth(lead) && !isFiner(lead, row)) ? [row, lead] : [lead, row];
      const claims = [...lead.conflicts, ...row.conflicts, ...(other.date ? [claimOf(other)] : [])];
      const { date, end, basis, confidence, evidence, why } = dating;
      const offset = [dating.offset, other.offset].find((each) => each && ![row.id, lead.id].includes(each.from)) ?? null;
      Object.assign(lead, {
        date, end, basis, confidence, evidence, why, offset,
        key: lead.key || row.key,
        note: [lead.note, row.note].filter(Boolean).join("\n") || null,
        mentions: [...lead.mentions, ...row.mentions],
        conflicts: firstOfEach(claims.filter((claim) => !agree(claim.date, date)), (claim) => claim.date),
      });
      mark(lead, ...row.corrected, "merged");
      remove(row);
      for (const each of rows) if (each.offset?.from === row.id) each.offset.from = lead.id;
      reword(lead);
      settle(lead);
    },
    split({ at }) {
      const [row, place] = [find(at), placeOf(at)];
      const mention = row.mentions.find((each) => samePlace(each, place));
      const own = row.conflicts.find((each) => each.mentions.some((other) => samePlace(other, place)));
      const parted = newRow({ title: mention.quotation, key: row.key, factuality: row.factuality, mentions: [mention], corrected: ["split"] });
      if (own) {
        Object.assign(parted, { date: own.date, basis: "stated", confidence: row.confidence, evidence: own.evidence, why: "Stated beside it." });
        own.mentions = own.mentions.filter((other) => !samePlace(other, place));
        if (!own.mentions.length) row.conflicts.splice(row.conflicts.indexOf(own), 1);
      }
      row.mentions.splice(row.mentions.indexOf(mention), 1);
      mark(row, "split");
      [row, parted].forEach(reword);
      put(parted, rows.indexOf(row) + 1);
    },
  };

  for (const correction of corrections) {
    const problem = actions[correction.action](correction);
    done.push(correction);
    const message = `Correction ${done.length} (${correction.action}) was not applied: ${problem}.`;
    if (problem) warnings.push({ kind: "correction_unapplied", message });
  }
  return { ...data, rows, warnings };
}

// What the view asks of whatever holds the chronology. The server's page gives another.
const savedPage = (data) => ({
  formats: { csv: "CSV (.csv)" },
  correct: async (corrections) => correctHere(data, corrections),
  export: async (_, { rows }) => ({ content: csvOf(rows, data.wording), suffix: "csv", messages: [] }),
});
