// The form around the view: the user's sources, their reading on the server, and the questions.
(() => {
  "use strict";

  const EXAMPLE = {
    date: "2024-02-12",
    text:
      "Inspectors warned of corrosion at the Millbrook water plant in November 2023. " +
      "The council postponed the repairs in December.\n\n" +
      "A pipe burst last Thursday, and the plant closed on Friday. Engineers drained the pump room on Saturday. " +
      "Two days later they replaced both pumps. The plant will reopen on 4 March.",
  };
  const FORMATS = {
    xlsx: "Excel (.xlsx)", docx: "Word (.docx)", md: "Markdown (.md)", csv: "CSV (.csv)",
    timesketch: "Timesketch (.jsonl)", html: "This page, with every row (.html)", json: "JSON, with every row (.json)",
  };
  const PASTED = "Pasted text";
  const POLL_MILLISECONDS = 500;

  const part = (id) => document.getElementById(id);
  const root = part("result").querySelector(".wa");
  const view = root.whenabouts;
  const element = (tag, fields) => Object.assign(document.createElement(tag), fields);

  // A file is {name, content, date}. A source that has been read also has its `result`, and the `request` that gave it.
  let files = [];
  let pasted = {};
  // What the view shows: {documents, chronology, title}.
  let shown = null;
  // The corrections to apply when the sources are next read. Until then the view has its own.
  let waiting = [];
  let answers = [];
  // While the example is in the form, the date that it replaced.
  let dateBefore = null;
  let running = null;
  const unkept = new Set();

  function report(problem) {
    part("problem").textContent = problem;
    part("problem").hidden = !problem;
  }

  // The tab keeps the work across a reload. What does not fit there makes leaving ask first.
  function keep(name, value) {
    try {
      unkept.add(name);
      sessionStorage.removeItem(name);
      sessionStorage.setItem(name, JSON.stringify(value));
      unkept.delete(name);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
  }
  function kept(name) {
    try {
      return JSON.parse(sessionStorage.getItem(name));
    } catch {
      return null;
    }
  }
  const corrections = () => [...view.corrections(), ...waiting];
  const keepFiles = () => keep("files", { files, pasted });
  function keepForm() {
    keep("form", { text: part("text").value, date: part("date").value, order: part("order").value, dateBefore, corrections: corrections() });
    part("restart").hidden = !part("text").value && !files.length && !corrections().length;
  }

  async function post(route, body, signal) {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
    const reply = await fetch(`page/${route}`, options).catch((error) => {
      throw signal?.aborted ? error : new Error("The server did not answer. Is it still running?");
    });
    if (reply.ok) return reply;
    const { error } = await reply.json().catch(() => ({}));
    const failure = new Error(error ?? `The server answered with status ${reply.status}.`);
    throw Object.assign(failure, { isInput: [413, 422].includes(reply.status) });
  }
  const fetched = async (...request) => (await post(...request)).json();

  function showProgress(words, share) {
    if (part("status").textContent !== words) part("status").textContent = words;
    const bar = part("work").querySelector("progress");
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }

  // One thing at a time. A failure or a cancellation leaves everything as it was.
  async function attempt(work) {
    if (running) return;
    running = new AbortController();
    document.body.setAttribute("aria-busy", true);
    part("work").hidden = false;
    report("");
    try {
      await work(running.signal);
    } catch (error) {
      if (!running.signal.aborted) report(error.message);
    } finally {
      const isLost = document.activeElement === part("cancel");
      running = null;
      part("work").hidden = true;
      document.body.setAttribute("aria-busy", false);
      if (isLost) part(part("result").hidden ? "text" : "question").focus();
    }
  }

  async function readSource(source, signal, tell) {
    const { name, text, content } = source;
    const reading = { name, text, date: source.date || null, day_first: { day: true, month: false }[part("order").value] ?? null };
    if (source.request === JSON.stringify(reading)) return;
    const job = String(Math.random());
    let isDone = false;
    const poll = setInterval(async () => {
      const { share } = await fetch(`page/progress?job=${job}`).then((reply) => reply.json()).catch(() => ({}));
      if (!isDone && typeof share === "number") tell(share);
    }, POLL_MILLISECONDS);
    try {
      tell(0);
      source.result = await fetched("read", { ...reading, content, job }, signal);
      source.request = JSON.stringify(reading);
    } finally {
      isDone = true;
      clearInterval(poll);
    }
  }

  function holderOf({ chronology, title }) {
    return {
      formats: FORMATS,
      correct: (given, signal) => fetched("export", { chronology, title, corrections: given, format: "view" }, signal),
      async export(format, { rows, all, isFiltered, corrections: given }) {
        const only = isFiltered ? rows.map((row) => row.id) : null;
        const reply = await post("export", { chronology, title, corrections: given, format, all, only });
        const suffix = format === "timesketch" ? "jsonl" : format;
        return { content: await reply.blob(), suffix, messages: JSON.parse(reply.headers.get("X-Messages")) };
      },
    };
  }

  // Only what has changed is read again, and a file that cannot be read is named and left out.
  const analyse = (questions = []) => attempt(async (signal) => {
    Object.assign(pasted, { name: PASTED, text: part("text").value, date: part("date").value });
    const sources = [...(pasted.text.trim() ? [pasted] : []), ...files];
    if (!sources.length) throw new Error("Paste a text, or add a file.");
    const [documents, skipped] = [[], []];
    for (const [at, source] of sources.entries()) {
      const words = `Reading ${source === pasted ? "the text" : source.name}${sources.length > 1 ? ` (${at + 1} of ${sources.length})` : ""}`;
      try {
        await readSource(source, signal, (share) => showProgress(words, (at + share) / sources.length));
        documents.push({ name: source.name, result: source.result });
      } catch (error) {
        if (!error.isInput || sources.length === 1) throw error;
        skipped.push(`Left out ${source.name}: ${error.message}`);
      }
    }
    keepFiles();
    if (!documents.length) throw new Error(skipped.join("\n"));
    showProgress("Putting the events in order");
    const chronology = await fetched("merge", { documents }, signal);
    chronology.warnings.push(...skipped.map((message) => ({ kind: "unreadable", message })));
    const next = { documents, chronology, title: documents.length === 1 && documents[0].name !== PASTED ? documents[0].name : null };
    const [holder, given] = [holderOf(next), corrections()];
    const data = await holder.correct(given, signal);
    [shown, waiting] = [next, []];
    if (location.hash !== "#chronology") history.pushState(null, "", "#chronology");
    showPlace();
    view.open(holder, data, given);
    showAnswers([]);
    report(skipped.join("\n"));
    await askAgain(questions, signal);
  });

  // The result has an address of its own, so that Back leads to the form.
  function showPlace() {
    const isResult = Boolean(shown) && location.hash === "#chronology";
    for (const id of ["asking", "result"]) part(id).hidden = !isResult;
    for (const id of ["writing", "api"]) part(id).hidden = isResult;
    part("doubt").hidden = !isResult || Boolean(part("order").value) || !shown.chronology.warnings.some((each) => each.kind === "ambiguous_date");
    // On a phone, focus in a field would bring up the keyboard over the result.
    if (matchMedia("(pointer: fine)").matches) part(isResult ? "question" : "text").focus();
  }

  function showAnswers(given, isNew) {
    answers = given;
    view.setAnswers(answers, isNew);
    part("clear").hidden = !answers.length;
    keep("questions", asked());
  }

  const asked = () => answers.map((each) => each.question);
  const ask = (question, signal) => fetched("ask", { documents: shown.documents, corrections: view.corrections(), question }, signal);

  // An answer must not outlive the rows that it came from. Whatever the user does meanwhile goes first.
  async function askAgain(questions, signal) {
    const [before, corrected, given] = [answers, view.corrections(), []];
    const isCurrent = () => corrected === view.corrections() && before.every((each) => answers.includes(each));
    for (const question of questions) if (isCurrent()) given.push(await ask(question, signal));
    if (given.length && isCurrent()) showAnswers([...answers.filter((each) => !before.includes(each)), ...given]);
  }

  function showFiles() {
    part("files").replaceChildren(...files.map((file) => {
      const date = Object.assign(part("date").cloneNode(), { value: file.date, ariaLabel: `${file.name} was written on`, title: "Written on, if the file does not say" });
      date.removeAttribute("id");
      date.onchange = () => ((file.date = date.value), keepFiles());
      const remove = element("button", { type: "button", className: "control", textContent: "Remove", ariaLabel: `Remove ${file.name}` });
      remove.onclick = () => (files.splice(files.indexOf(file), 1), showFiles(), part("pick").focus());
      const item = element("li");
      item.append(element("span", { textContent: file.name }), date, remove);
      return item;
    }));
    if (waiting.length) {
      const remove = element("button", { type: "button", className: "control", textContent: "Remove", onclick: () => ((waiting = []), showFiles()) });
      part("files").appendChild(element("li")).append(element("span", { textContent: `Corrections to apply: ${waiting.length}` }), remove);
    }
    keepFiles();
    keepForm();
  }

  async function correctionsIn(file) {
    try {
      const { format, corrections: found } = file.name.toLowerCase().endsWith(".json") ? JSON.parse(await file.text()) : {};
      return format === 1 && Array.isArray(found) ? found : null;
    } catch {
      return null;
    }
  }

  async function addFiles(chosen) {
    const problems = [];
    // The example is no part of the user's case.
    if (part("text").value === EXAMPLE.text) [part("text").value, part("date").value, dateBefore] = ["", "", null];
    for (const file of chosen) {
      const found = await correctionsIn(file);
      if (found) {
        const known = new Set(corrections().map((each) => JSON.stringify(each)));
        waiting.push(...found.filter((each) => !known.has(JSON.stringify(each))));
        continue;
      }
      const url = await new Promise((resolve) => {
        Object.assign(new FileReader(), { onloadend: ({ target }) => resolve(target.result) }).readAsDataURL(file);
      });
      const content = url && (url.match(/;base64,(.*)/)?.[1] ?? "");
      if (url === null) problems.push(`${file.name} cannot be opened. If it is a folder, drop the files in it.`);
      else if (!files.some((each) => each.name === file.name && each.content === content)) files.push({ name: file.name, content, date: "" });
    }
    showFiles();
    if (!part("result").hidden) await analyse(asked());
    if (problems.length) report(problems.join("\n"));
  }

  function restart() {
    [files, pasted, waiting, shown, dateBefore] = [[], {}, [], null, null];
    part("writing").reset();
    view.clear();
    showFiles();
    report("");
  }

  part("writing").onsubmit = (event) => (event.preventDefault(), analyse());
  part("text").onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) part("writing").requestSubmit();
  };
  part("writing").oninput = ({ target }) => {
    const isGone = !part("text").value.includes(EXAMPLE.text.slice(0, 25));
    // The example's date goes with the example's text.
    if (dateBefore !== null && target === part("text") && isGone) part("date").value = dateBefore;
    if (isGone || target === part("date")) dateBefore = null;
    keepForm();
  };
  part("example").onclick = () => {
    const isOwn = part("text").value.trim() && part("text").value !== EXAMPLE.text;
    if (isOwn && !confirm("Replace your text with the example?")) return;
    dateBefore ??= isOwn ? "" : part("date").value;
    for (const [id, value] of Object.entries(EXAMPLE)) part(id).value = value;
    keepForm();
  };
  part("restart").onclick = () => {
    if (confirm(`Remove the text, the files and the corrections${view.isUnsaved() ? ", which you have not saved" : ""}?`)) restart();
  };
  part("asking").onsubmit = (event) => {
    event.preventDefault();
    const question = part("question").value.trim();
    if (question) attempt(async (signal) => {
      showProgress("Answering");
      const answer = await ask(question, signal);
      showAnswers([answer, ...answers.filter((each) => each.question !== question)], true);
      // The next question may already be half typed.
      if (part("question").value.trim() === question) part("question").value = "";
    });
  };
  part("clear").onclick = () => (showAnswers([]), part("question").focus());
  part("edit").onclick = () => (history.pushState(null, "", location.pathname), report(""), showPlace());
  part("cancel").onclick = () => running?.abort();
  part("pick").onclick = () => part("picker").click();
  part("picker").onchange = ({ target }) => addFiles([...target.files]).then(() => (target.value = ""));
  for (const choice of part("doubt").querySelectorAll("button")) {
    choice.onclick = () => ((part("order").value = choice.value), keepForm(), analyse(asked()));
  }
  root.addEventListener("corrected", () => {
    keepForm();
    askAgain(asked()).catch((error) => (showAnswers([]), report(error.message)));
  });
  addEventListener("popstate", showPlace);
  addEventListener("keydown", ({ key }) => key === "Escape" && running?.abort());
  addEventListener("beforeunload", (event) => unkept.size && (part("text").value || files.length) && event.preventDefault());
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop") addFiles([...event.dataTransfer.files]);
    });
  }

  const form = kept("form");
  ({ files, pasted } = kept("files") ?? { files, pasted });
  if (form) {
    for (const id of ["text", "date", "order"]) part(id).value = form[id];
    [dateBefore, waiting] = [form.dateBefore, form.corrections];
  }
  showFiles();
  if (location.hash === "#chronology" && (part("text").value.trim() || files.length)) analyse(kept("questions") ?? []);
})();
