"use strict";
// Pictures of a derivation. Both sentences run in the target's direction, so that links cross only
// where words were moved.

const PAD = 6, GAP = 5, BOX = 24, LINKS = 52, LEVEL = 34, COLOURS = 8;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `14px ${getComputedStyle(document.body).fontFamily}`;

/** Most of the letters decide, since the first word may be one that was not translated. */
function isRightToLeft(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length;
}

/** Returns an SVG element. Children that are strings become text. */
function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

/** Returns each word's left edge, right edge and centre, in a row that starts at 0. */
function layOut(words, least) {
  let at = 0;
  return words.map((word) => {
    const left = at, right = left + Math.max(ruler.measureText(word).width + 2 * PAD, least);
    at = right + GAP;
    return { left, right, centre: (left + right) / 2 };
  });
}

/** Two rows of words with their links, to which phrases or a tree are added. */
class Picture {
  constructor([source, target, links, , unknown], sourceTop, targetTop, least) {
    const rows = [layOut(source, least), layOut(target, least)];
    const width = Math.max(...rows.map((row) => row.at(-1)?.right ?? 0));
    const mirrored = isRightToLeft(target.join(" "));
    [this.source, this.target] = rows.map((row) => {
      const margin = (width - (row.at(-1)?.right ?? 0)) / 2;
      const place = (x) => (mirrored ? width - margin - x : margin + x);
      return row.map((w) => ({ left: place(w.left), right: place(w.right), centre: place(w.centre) }));
    });
    Object.assign(this, { sourceTop, targetTop, links });
    const height = Math.max(sourceTop, targetTop) + BOX;
    this.svg = shape("svg", { class: "drawing", width, height, role: "img" });
    source.forEach((word, i) => {
      this.write(word, this.source[i].centre, sourceTop, unknown.includes(i) ? "unknown" : "");
    });
    target.forEach((word, j) => this.write(word, this.target[j].centre, targetTop, ""));
  }

  write(text, x, top, kind) {
    this.svg.append(shape("text", { x, y: top + 17, class: kind }, text));
  }

  /** Draws the word links, each in the class that `colourOf` gives its target word. */
  link(colourOf) {
    const sourceAbove = this.sourceTop < this.targetTop;
    const from = this.sourceTop + BOX * sourceAbove, to = this.targetTop + BOX * !sourceAbove;
    for (const [i, j] of this.links) {
      const d = `M${this.source[i].centre} ${from}L${this.target[j].centre} ${to}`;
      this.svg.append(shape("path", { d, class: `link ${colourOf(j)}` }));
    }
  }
}

/** The source above its translation, with each phrase pair in a colour. */
function drawPhrases(derivation) {
  const picture = new Picture(derivation, 0, BOX + LINKS, 0), colours = [];
  derivation[3].forEach(([begin, end, first, stop], number) => {
    const colour = `series${number % COLOURS}`;
    const box = (row, from, to, y) => {
      if (from === to) return null;
      const [left, right] = [row[from].left, row[to - 1].right].sort((a, b) => a - b);
      const size = { x: left, y, width: right - left, height: BOX, rx: 4 };
      picture.svg.prepend(shape("rect", { ...size, class: colour }));
      return { left, right };
    };
    const above = box(picture.source, begin, end, 0);
    const below = box(picture.target, first, stop, BOX + LINKS);
    if (above && below) {
      const d = `M${above.left} ${BOX}H${above.right}L${below.right} ${BOX + LINKS}H${below.left}Z`;
      picture.svg.prepend(shape("path", { d, class: `band ${colour}` }));
    }
    for (let j = first; j < stop; j++) colours[j] = colour;
  });
  picture.link((j) => colours[j] ?? "");
  return picture.svg;
}

/** A node is a target word's position, or [label, source begin, source end, swapped, children]. */
function heightOf(node) {
  return typeof node === "number" ? 0 : 1 + Math.max(0, ...node[4].map(heightOf));
}

/** The tree above the translation, which is linked to the source below. */
function drawTree(derivation) {
  const [source, , , , , root] = derivation, leaves = heightOf(root) * LEVEL;
  const picture = new Picture(derivation, leaves + BOX + LINKS, leaves, 30);
  // Returns the top of a node, or null for a rule that gives no words.
  function draw(node) {
    if (typeof node === "number") return { x: picture.target[node].centre, y: leaves };
    const [label, begin, end, swapped, children] = node, tops = children.map(draw).filter(Boolean);
    if (!tops.length) return null;
    const x = (tops[0].x + tops.at(-1).x) / 2, y = leaves - heightOf(node) * LEVEL;
    const kind = swapped ? "swapped" : "";
    for (const top of tops) {
      const d = `M${x} ${y + 21}V${y + 27}H${top.x}V${top.y + 3}`;
      picture.svg.append(shape("path", { d, class: kind }));
    }
    picture.write(swapped ? `${label} ⇄` : label, x, y, `node ${kind}`);
    picture.svg.lastChild.append(shape("title", {}, source.slice(begin, end).join(" ")));
    return { x, y };
  }
  draw(root);
  picture.link(() => "");
  return picture.svg;
}
