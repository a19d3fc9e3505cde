// What is said of a row, as in view/entries.py, and the CSV that the saved page writes.

const isInferred = (row) => row.basis === "context" || row.basis === "computed";
const isUnsure = (row, wording) => Boolean(row.date) && row.basis !== "corrected" && row.confidence < wording.unsure;
const samePlace = (a, b) => a.source === b.source && a.start === b.start;
const firstOfEach = (items, keyOf) => [...Map.groupBy(items, keyOf).values()].map(([first]) => first);

// Each is a kind, which gives it a colour, and its words.
function remarksOf(row, wording) {
  const changed = row.corrected.includes("added") ? "added by hand" : row.corrected.length && "corrected";
  return [
    ["fact", wording.notFact[row.factuality]],
    ...row.conflicts.map((conflict) => ["conflict", `also dated ${conflict.words}`]),
    ["corrected", changed],
    ["note", row.note && `note: ${row.note}`],
  ].filter(([, words]) => words);
}

// The first mention in each source. A quoted or duplicated message counts once.
function citationsOf(row) {
  const told = row.mentions.filter((mention) => !mention.copy);
  return firstOfEach(told.length ? told : row.mentions, (mention) => mention.source);
}

function csvOf(rows, wording) {
  const cell = (value) => {
    const line = (value ?? "").trim().replace(/\s+/g, " ");
    // No spreadsheet may run a cell, also where its list separator is a semicolon.
    const inert = line.replace(/(^|;)(?=[\x00-\x20"]*[=+\-@＝＋－＠])/g, "$1'");
    return /[",]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  const lines = rows.map((row) => {
    const cited = citationsOf(row);
    const values = {
      ...row,
      when: row.marked,
      confidence: row.date && row.confidence.toFixed(2),
      key: String(row.key),
      importance: row.importance.toFixed(2),
      notes: remarksOf(row, wording).map(([, words]) => words).join("; "),
      source: cited.map((each) => each.cite).join(" | "),
      quotation: cited.map((each) => each.quotation).join(" | "),
    };
    return wording.columns.map((name) => cell(values[name]));
  });
  return [wording.columns, ...lines].map((line) => `${line.join(",")}\r\n`).join("");
}
