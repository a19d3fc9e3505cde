// A source's text, with marks. It is cut into pieces, and only those whose marks change are made anew.

const PIECE_LENGTH = 3000;

function sourcePane(pane) {
  let shown = null;
  let pieces = [];

  function cut({ text }) {
    pieces = [];
    for (let start = 0; start < text.length; ) {
      const end = text.indexOf("\n", start + PIECE_LENGTH) + 1 || text.length;
      pieces.push({ start, end, element: make("div"), marks: null });
      start = end;
    }
    pane.replaceChildren(...pieces.map((piece) => piece.element));
    pane.scrollTop = 0;
  }

  // Cut wherever a mark starts or ends, so that marks may overlap in any way.
  function paint({ start, end, element }, marks) {
    const inside = (edge) => start < edge && edge < end;
    const edges = [...new Set([start, end, ...marks.flatMap((mark) => [mark.start, mark.end]).filter(inside)])].sort((a, b) => a - b);
    element.replaceChildren(...edges.slice(1).map((to, at) => {
      const from = edges[at];
      const kinds = new Set(marks.filter((mark) => mark.start <= from && from < mark.end).map((mark) => `wa-${mark.kind}`));
      const words = shown.text.slice(from, to);
      if (!kinds.size) return words;
      const mark = make(kinds.size === 1 && kinds.has("wa-event") ? "span" : "mark", [...kinds].join(" "), words);
      mark.dataset.start = from;
      return mark;
    }));
  }

  function offsetOf(node, offset) {
    const piece = pieces.find((each) => each.element.contains(node));
    if (!piece) return undefined;
    const range = new Range();
    range.setStart(piece.element, 0);
    range.setEnd(node, offset);
    return piece.start + range.toString().length;
  }

  return {
    // Each mark has a `kind`, and a place in any source. `focus` is the place to bring into sight.
    show(source, marks, focus) {
      if (source?.text !== shown?.text) cut(source ?? { text: "" });
      shown = source;
      const own = marks.filter((mark) => mark.source === source?.id);
      for (const piece of pieces) {
        const within = own.filter((mark) => mark.start < piece.end && piece.start < mark.end);
        const signature = within.map((mark) => `${mark.kind}${mark.start}-${mark.end}`).join();
        if (signature !== piece.marks) paint(piece, within);
        piece.marks = signature;
      }
      const element = focus && pane.querySelector(`[data-start="${focus.start}"]`);
      if (element) reveal(element, pane);
    },
    // The place of the words that the user has selected, if any.
    selection() {
      const selection = getSelection();
      if (!selection.rangeCount || selection.isCollapsed) return null;
      const range = selection.getRangeAt(0);
      const [start, end] = [offsetOf(range.startContainer, range.startOffset), offsetOf(range.endContainer, range.endOffset)];
      const words = start < end ? shown.text.slice(start, end) : "";
      if (!words.trim()) return null;
      return { source: shown.id, start: end - words.trimStart().length, end: start + words.trimEnd().length };
    },
  };
}
