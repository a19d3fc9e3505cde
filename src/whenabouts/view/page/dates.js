// A row's dates, which are ISO prefixes: reading what a user types, writing it, and comparing.

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAY = 86_400_000;
const SECONDS = { Y: 31_556_952, M: 2_629_746, W: 604_800, D: 86_400, TH: 3_600, TM: 60, TS: 1 };

// The year, month, day, hour and minute, as many as the date has.
const partsOf = (date) => date.match(/^-?\d+|\d+/g).map(Number);

function momentOf([year, month = 1, day = 1, hour = 0, minute = 0]) {
  const moment = new Date(0);
  moment.setUTCFullYear(year, month - 1, day);
  return moment.setUTCHours(hour, minute);
}

function prefixAt(milliseconds, length) {
  const moment = new Date(milliseconds);
  const year = moment.getUTCFullYear();
  const rest = moment.toISOString().slice(-20, -8).slice(0, { 1: 0, 2: 3, 3: 6, 5: 12 }[length]);
  return `${year < 0 ? "-" : ""}${String(Math.abs(year)).padStart(4, "0")}${rest}`;
}

// The moments from a date's start up to its end.
function extent(date) {
  const parts = partsOf(date);
  return [momentOf(parts), momentOf(parts.with(-1, parts.at(-1) + 1))];
}

function writeDate(date) {
  const [year, month, day] = partsOf(date);
  const era = year < 1 ? `${1 - year} BC` : year < 1000 ? `AD ${year}` : year;
  return [day, MONTHS[month - 1]?.slice(0, 3), era, date.split("T")[1]].filter(Boolean).join(" ");
}

// The date that lies an ISO 8601 duration after another, no finer than either. As in timex/prefixes.py.
function shifted(date, offset) {
  const [days, clock = ""] = offset.replace(/^[+-]?P/, "").split("T");
  const amounts = [[days, ""], [clock, "T"]].flatMap(([part, kind]) =>
    [...part.matchAll(/(X|[\d.]+)([A-WYZ]+)/g)].map(([, amount, unit]) => [Number(amount), kind + unit]));
  const sign = offset.startsWith("-") ? -1 : 1;
  const length = 1000 * amounts.reduce((sum, [amount, unit]) => sum + amount * SECONDS[unit], 0);
  if (!amounts.length || Number.isNaN(length)) return null;
  const [start, end] = extent(date);
  const parts = partsOf(date);
  const at = (moment, finest) => prefixAt(moment, Math.min(finest, parts.length));
  if (!length) return at(start, clock ? 5 : 3);
  if (length < 0.26 * (end - start)) return date;
  if (/^(\d+Y)?(\d+M)?$/.test(days) && !clock) {
    const months = amounts.reduce((sum, [amount, unit]) => sum + amount * (unit === "Y" ? 12 : 1), 0);
    const moment = momentOf([parts[0], (parts[1] ?? 1) + sign * months]) + Math.max(0, (end - start) / 2 - 15 * DAY);
    return at(moment, days.includes("M") ? 2 : 1);
  }
  return at((parts.length === 5 ? start : (start + end) / 2) + sign * length, clock ? 5 : length < 366 * DAY ? 3 : 1);
}

// {date}, which is null for no words; {problem}; or {problem, choices} where the words could be two dates.
function readDate(typed) {
  const words = typed.normalize("NFKC").trim();
  if (!words) return { date: null };
  const [, day, hour, minute] = words.match(/^(.*?)(?:(?:T|,? +(?:at +)?)(\d\d?):(\d\d))?$/s);
  const clock = hour ? [hour, minute] : [];
  const exact = (...given) => {
    const parts = [...given.filter((part) => part !== undefined), ...clock].map(Number);
    if (![1, 2, 3, 5].includes(parts.length) || (hour && parts.length < 5) || parts.some(Number.isNaN)) return null;
    const date = prefixAt(momentOf(parts), parts.length);
    return String(partsOf(date)) === String(parts) ? date : null;
  };
  const month = (name) => MONTHS.findIndex((each) => each.toLowerCase().startsWith(name.toLowerCase())) + 1;
  const forms = [
    [/^(-?\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?$/, (y, m, d) => [exact(y, m, d)]],
    [/^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/, (a, b, y) => [exact(y, b, a), exact(y, a, b)]],
    [/^(\d\d?)[-/.](\d{4})$/, (m, y) => [exact(y, m)]],
    [/^(?:(\d\d?)(?:st|nd|rd|th)? +)?([a-z]{3,})\.?,? +(\d{4})$/i, (d, m, y) => [exact(y, month(m), d)]],
    [/^([a-z]{3,})\.? +(\d\d?)(?:st|nd|rd|th)?,? +(\d{4})$/i, (m, d, y) => [exact(y, month(m), d)]],
  ];
  const [form, read] = forms.find(([each]) => each.test(day)) ?? [];
  if (!form) {
    const advice = /\d{4}/.test(day) ? "" : " Give the year in four digits.";
    return { problem: `“${words}” is not a date such as 2024, March 2024 or 2024-03-05 14:02.${advice}` };
  }
  const choices = [...new Set(read(...day.match(form).slice(1)).filter(Boolean))];
  if (choices.length > 1) return { problem: `Which date is “${words}”?`, choices };
  return choices.length ? { date: choices[0] } : { problem: `The calendar has no “${words}”.` };
}

// What a problem looks like. A choice is written into the field, and then `chosen` is called.
const dateProblem = ({ problem, choices = [] }, field, chosen) => [
  problem,
  ...choices.map((date) => button("wa-button", () => ((field.value = writeDate(date)), chosen()), writeDate(date))),
];
