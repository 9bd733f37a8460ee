// The sentence browser. Only one page of sentences is ever in the document, and their text enters
// it only as text nodes.

const PAGE = 20;
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTERS = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}][\\p{M}\\u200c\\u200d]*)+`;
const WORD = new RegExp(`${LETTERS}(?:['’]${LETTERS})*|\\S\\p{M}*`, "gu");

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const lines = data.lengths.map((_, line) => line);
const outputOf = (output, line) => data.outputs[output][line] ?? data.outputs[0][line];
const fold = (text) => (data.ignoresCase ? text.toLowerCase() : text);
let view, unknownWord = null;

/** Returns an element. Children that are strings become text. */
function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** Returns for each of two texts the [begin, end] of its words outside a longest common run. */
function differences(first, second) {
  const words = [first, second].map((text) => [...text.matchAll(WORD)]);
  const [a, b] = words.map((side) => side.map((word) => fold(word[0])));
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const spans = [[], []], at = [0, 0];
  for (let run = [null, null]; at[0] < a.length || at[1] < b.length; ) {
    const [i, j] = at;
    if (a[i] === b[j]) {
      at[0]++, at[1]++, (run = [null, null]);
      continue;
    }
    const side = j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1]) ? 0 : 1;
    const word = words[side][at[side]++];
    if (!run[side]) spans[side].push((run[side] = [word.index, 0]));
    run[side][1] = word.index + word[0].length;
  }
  return { spans, shared: (2 * common[0][0]) / (a.length + b.length || 1) };
}

/** Returns a labelled line of text, with `spans` in elements named `kind`, and finds marked. */
function row(role, label, text, spans = [], kind = "") {
  const finds = view.query ? [...text.matchAll(view.query)].map((m) => [m.index, m.index + m[0].length]) : [];
  const cuts = [...new Set([0, ...spans.flat(), ...finds.flat(), text.length])].sort((a, b) => a - b);
  const covers = (ranges, at) => ranges.some(([begin, end]) => begin <= at && at < end);
  const pieces = cuts.slice(1).map((end, number) => {
    const begin = cuts[number], plain = text.slice(begin, end);
    const piece = covers(finds, begin) ? element("mark", "", plain) : plain;
    return covers(spans, begin) ? element(kind, "", piece) : piece;
  });
  const body = element("div", "text", ...pieces);
  body.dir = isRightToLeft(text) ? "rtl" : "ltr";
  const name = Object.assign(element("span", "label", label), { title: label });
  return element("div", `row ${role}`, name, body);
}

/** Without another output, the words are marked against the closest reference. */
function rowsOf(line) {
  const shown = outputOf(view.shown, line), references = data.references[line];
  const others = view.against === null ? references : [outputOf(view.against, line)];
  const found = others.map((other) => differences(other, shown));
  const closest = found.reduce((best, one) => (one.shared > best.shared ? one : best), found[0]);
  const [removed, added] = closest?.spans ?? [[], []];
  const marks = (number) => (view.against === null && found[number] === closest ? removed : []);
  return [
    ...(data.source ? [row("source", "source", data.source[line])] : []),
    ...references.map((text, n) => row("reference", n ? "" : "reference", text, marks(n), "del")),
    ...(view.against === null ? [] : [row("against", data.names[view.against], others[0], removed, "del")]),
    row("shown", data.names[view.shown], shown, added, "ins"),
  ];
}

/** A picture is drawn when it is first opened. */
function pictureOf(line, isOpen) {
  const derivation = data.derivations[line];
  if (!derivation?.[0].length) return [];
  const [title, draw] = derivation[5] ? ["Tree", drawTree] : ["Links", drawPhrases];
  const details = element("details", "", element("summary", "", `${title} of ${data.names.at(-1)}`));
  const fill = () => details.children[1] ?? details.append(element("div", "scroll", draw(derivation)));
  details.addEventListener("toggle", fill);
  if ((details.open = isOpen)) fill();
  return [details];
}

function gainOf(line) {
  return view.against === null ? 0 : data.scores[view.shown][line] - data.scores[view.against][line];
}

function sentence(line, place) {
  const score = data.scores[view.shown][line], gain = gainOf(line);
  const figures = element("div", "figures", element("small", "line", `line ${line + 1}`));
  if (score !== null) figures.append(element("b", "score", score.toFixed(1)));
  if (gain) {
    const [verdict, sign] = gain > 0 ? ["better", "+"] : ["worse", "−"];
    figures.append(element("span", `gain ${verdict}`, sign + Math.abs(gain).toFixed(1)));
  }
  const texts = element("div", "", ...rowsOf(line), ...pictureOf(line, place === 0));
  return element("article", "sentence", figures, texts);
}

function isWanted(line) {
  if (unknownWord !== null) {
    const [source, , , , unknown] = data.derivations[line] ?? [[], , , , []];
    return unknown.some((position) => source[position] === unknownWord);
  }
  const shown = outputOf(view.shown, line), references = data.references[line];
  const others = view.against === null ? references : [outputOf(view.against, line)];
  if (byId("differing").checked && others.some((other) => fold(other) === fold(shown))) return false;
  const texts = [data.source?.[line] ?? "", shown, ...others, ...references];
  return !view.query || texts.some((text) => text.search(view.query) >= 0);
}

const SORT_KEYS = {
  line: (line) => line,
  gain: (line) => -gainOf(line),
  loss: gainOf,
  best: (line) => -(data.scores[view.shown][line] ?? -1),
  worst: (line) => data.scores[view.shown][line] ?? 101,
  long: (line) => -data.lengths[line],
};

function showPage(first) {
  const { found } = view, stop = Math.min(first + PAGE, found.length);
  view.first = first;
  byId("sentences").replaceChildren(...found.slice(first, stop).map(sentence));
  const range = `${first + 1}–${stop} of ${found.length.toLocaleString("en")}`;
  byId("count").textContent = found.length ? range : "No sentence matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = stop === found.length;
}

function update() {
  const typed = byId("search").value.trim(), against = byId("against").value, order = byId("order");
  view = {
    shown: Number(byId("shown").value),
    against: against === "" ? null : Number(against),
    query: typed && new RegExp(typed.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu"),
  };
  for (const option of order.options) {
    option.disabled = view.against === null && ["gain", "loss"].includes(option.value);
  }
  if (order.selectedOptions[0].disabled) order.value = "line";
  byId("sentences").classList.toggle("against-reference", view.against === null);
  const key = SORT_KEYS[order.value];
  view.found = lines.filter(isWanted).sort((a, b) => key(a) - key(b));
  showPage(0);
}

byId("search").addEventListener("input", () => ((unknownWord = null), update()));
for (const id of ["shown", "against", "order", "differing"]) byId(id).addEventListener("change", update);
byId("previous").addEventListener("click", () => showPage(view.first - PAGE));
byId("next").addEventListener("click", () => showPage(view.first + PAGE));
for (const button of document.querySelectorAll("button.word")) {
  button.addEventListener("click", () => {
    byId("search").value = unknownWord = button.dataset.word;
    update();
    byId("Sentences").scrollIntoView();
  });
}
if (data.names.length > 1) byId("order").value = "gain";
update();
