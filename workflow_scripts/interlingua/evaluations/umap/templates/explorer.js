"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const state = { selected: null, hovered: null, hidden: new Set() };
const MARGIN = 10;
const REACH = 12; // pixels within which the pointer picks a point

// Eight colours cannot tell 17 tags apart, so tags are shown in classes. Hovering gives the tag itself.
const TAG_CLASSES = ["NOUN PROPN", "VERB AUX", "ADJ ADV", "PRON", "DET NUM", "ADP PART CCONJ SCONJ", "PUNCT SYM", "INTJ X"];
const tagClass = data.tags.map((tag) => TAG_CLASSES.findIndex((names) => names.split(" ").includes(tag)));
const colourOf = (index) => data.colours[index % data.colours.length];
const asPixel = (hex) => new Uint32Array(Uint8Array.of(...hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)), 255).buffer)[0];
const inks = data.colours.map(asPixel);
const FAINT = asPixel("#dde1e6");
const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const haystack = data.sentences.map((texts) => searchable(texts.join("\n")));

function element(parent, name, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

function labelled(parent, name, colour, text) {
  const made = element(parent, name);
  element(made, "i").style.background = colour;
  made.append(text);
  return made;
}

// One scatter plot. Its points are painted once; hovering repaints only the layer above them.
class Plot {
  constructor(column, variant, kind) {
    Object.assign(this, { variant, kind, zoom: [1, 0, 0] });
    element(element(column, "h2", { textContent: `${variant.name} ` }), "span", { textContent: kind });
    const frame = element(column, "div", { className: `map ${kind}` });
    [this.base, this.overlay] = [element(frame, "canvas"), element(frame, "canvas")];
    this.overlay.onpointerdown = (event) => {
      this.overlay.setPointerCapture(event.pointerId);
      this.dragFrom = [event.offsetX, event.offsetY];
    };
    this.overlay.onpointermove = (event) => (this.dragFrom ? this.drawBox(event) : hover(this, this.nearest(event)));
    this.overlay.onpointerup = (event) => this.endDrag(event);
    this.overlay.onpointerleave = () => hover(this, -1);
    this.overlay.onwheel = (event) => this.zoomAt(event);
  }

  // The visible points, with their place on screen, their sentence's row and their language.
  lay() {
    const words = this.kind === "words";
    const view = words ? { points: this.variant.words } : this.variant.views[byId("view").value];
    const [scale, left, top] = this.zoom;
    const across = ((this.base.clientWidth - 2 * MARGIN) * scale) / data.grid;
    const down = ((this.base.clientHeight - 2 * MARGIN) * scale) / data.grid;
    const byTag = words && byId("colour").value === "tag";
    this.points = [];
    for (let index = 0; index < (view ? view.points.length / 2 : 0); index++) {
      const row = words ? data.words.row[index] : Math.floor(index / view.languages.length);
      const language = words ? data.words.language[index] : view.languages[index % view.languages.length];
      const colour = byTag ? tagClass[data.words.tag[index]] : language;
      const chosen = !state.selected || state.selected.has(row);
      if (state.hidden.has(data.languages[language]) || (words && !chosen)) continue;
      if (byTag && state.hidden.has(TAG_CLASSES[colour])) continue;
      const x = MARGIN + left + view.points[2 * index] * across;
      const y = MARGIN + top + (data.grid - view.points[2 * index + 1]) * down;
      this.points.push({ index, row, language, colour, chosen, x, y });
    }
  }

  cleared(canvas) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    return pen;
  }

  // Straight into the pixels: the canvas's own calls take seconds for the words of 3,000 sentences.
  draw() {
    this.lay();
    const pen = this.cleared(this.base);
    const { width, height } = this.base;
    const image = pen.createImageData(Math.max(1, width), Math.max(1, height));
    const pixels = new Uint32Array(image.data.buffer);
    const ratio = devicePixelRatio; // each read is a call into the browser
    const size = Math.round(ratio * (this.points.length > 50000 ? 1 : this.points.length > 4000 ? 2 : 4));
    for (const chosen of [false, true]) {
      for (const point of this.points) {
        if (point.chosen !== chosen) continue;
        const left = Math.round(point.x * ratio - size / 2);
        const top = Math.round(point.y * ratio - size / 2);
        if (left < 0 || top < 0 || left + size > width || top + size > height) continue;
        const ink = chosen ? inks[point.colour % inks.length] : FAINT;
        for (let y = top; y < top + size; y++) for (let x = left; x < left + size; x++) pixels[y * width + x] = ink;
      }
    }
    pen.putImageData(image, 0, 0);
    if (this.kind === "words" && this.points.length <= 400) this.writeWords(pen, this.points);
    this.base.dataset.points = this.points.length;
    this.drawHovered();
  }

  writeWords(pen, points) {
    const taken = [];
    Object.assign(pen, { fillStyle: "#1c2128", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    for (const { index, x, y } of points) {
      const word = data.words.text[index];
      const end = x + 5 + pen.measureText(word).width;
      if (taken.some((box) => x < box.end && end > box.x && Math.abs(y - box.y) < 11)) continue;
      taken.push({ x, y, end });
      pen.strokeText(word, x + 5, y + 4);
      pen.fillText(word, x + 5, y + 4);
    }
  }

  drawHovered() {
    const pen = this.cleared(this.overlay);
    const linked = state.hovered === null ? [] : this.points.filter((point) => point.row === state.hovered);
    pen.strokeStyle = "#1c2128";
    if (this.kind === "sentences") {
      pen.beginPath();
      linked.forEach((from) => linked.forEach((to) => (pen.moveTo(from.x, from.y), pen.lineTo(to.x, to.y))));
      pen.stroke();
    }
    for (const point of linked) {
      pen.beginPath();
      pen.arc(point.x, point.y, this.kind === "words" ? 3 : 5, 0, 2 * Math.PI);
      pen.fillStyle = colourOf(point.colour);
      pen.fill();
      pen.stroke();
    }
    if (this.kind === "words") this.writeWords(pen, linked);
    this.overlay.dataset.linked = linked.length;
  }

  nearest(event) {
    let [best, least] = [-1, REACH ** 2];
    this.points.forEach((point, place) => {
      const distance = (point.x - event.offsetX) ** 2 + (point.y - event.offsetY) ** 2;
      if (distance < least) [best, least] = [place, distance];
    });
    return best;
  }

  drawBox(event) {
    const [x, y] = this.dragFrom;
    this.cleared(this.overlay).strokeRect(x, y, event.offsetX - x, event.offsetY - y);
  }

  endDrag(event) {
    if (!this.dragFrom) return;
    const [x, y] = this.dragFrom;
    this.dragFrom = null;
    const inside = (point) => (point.x - x) * (point.x - event.offsetX) <= 0 && (point.y - y) * (point.y - event.offsetY) <= 0;
    const clicked = Math.hypot(event.offsetX - x, event.offsetY - y) < 4;
    const picked = clicked ? [this.points[this.nearest(event)]].filter(Boolean) : this.points.filter(inside);
    byId("search").value = "";
    select(picked.length ? picked.map((point) => point.row) : null);
  }

  zoomAt(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const [scale, left, top] = this.zoom;
    const factor = Math.max(1 / scale, event.deltaY < 0 ? 1.3 : 1 / 1.3);
    const [x, y] = [event.offsetX - MARGIN, event.offsetY - MARGIN];
    this.zoom = scale * factor <= 1.001 ? [1, 0, 0] : [scale * factor, x - (x - left) * factor, y - (y - top) * factor];
    this.draw();
  }
}

function hover(plot, place) {
  const [point, tip] = [plot.points[place], byId("tip")];
  tip.hidden = !point;
  if (point) {
    tip.replaceChildren();
    if (plot.kind === "words") {
      const tag = data.tags[data.words.tag[point.index]] ?? "";
      element(tip, "b", { textContent: `${data.words.text[point.index]} ${tag}` });
    }
    data.sentences[point.row].forEach((text, language) => {
      const line = labelled(tip, "div", colourOf(language), `${data.languages[language]}: ${text}`);
      line.style.fontWeight = language === point.language ? "600" : "";
    });
  }
  if (state.hovered !== (point?.row ?? null)) {
    state.hovered = point?.row ?? null;
    plots.forEach((each) => each.drawHovered());
  }
}

function select(rows) {
  state.selected = rows && new Set(rows);
  byId("count").textContent = `${rows ? `${state.selected.size} of ` : ""}${data.sentences.length} sentences`;
  redraw();
}

function redraw() {
  byId("legend").replaceChildren();
  for (const names of byId("colour").value === "tag" ? [data.languages, TAG_CLASSES] : [data.languages]) {
    names.forEach((name, index) => {
      const button = labelled(byId("legend"), "button", colourOf(index), name);
      button.ariaPressed = !state.hidden.has(name);
      button.onclick = () => {
        if (!state.hidden.delete(name)) state.hidden.add(name);
        redraw();
      };
    });
  }
  plots.forEach((plot) => plot.draw());
}

const plots = data.variants.flatMap((variant) => {
  const column = element(document.querySelector("main"), "section");
  return [new Plot(column, variant, "sentences"), new Plot(column, variant, "words")];
});
for (const name of new Set(data.variants.flatMap((variant) => Object.keys(variant.views)))) {
  element(byId("view"), "option", { textContent: name });
}
byId("view").onchange = byId("colour").onchange = window.onresize = redraw;
byId("search").oninput = ({ target }) => {
  const needle = searchable(target.value.trim());
  select(needle ? [...haystack.keys()].filter((row) => haystack[row].includes(needle)) : null);
};
byId("reset").onclick = () => {
  byId("search").value = "";
  state.hidden.clear();
  plots.forEach((plot) => (plot.zoom = [1, 0, 0]));
  select(null);
};
select(null);
