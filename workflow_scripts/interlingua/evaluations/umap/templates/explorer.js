// The page: its state, the maps that follow from it, the panel and the list of matches.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const MOST_LISTED = 200;
// No colour means both a language and a tag. Seventeen tags are too many to tell apart, so they are shown in classes.
const LANGUAGE_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#1c2128", "#9a9a00", "#7b3294", "#8c564b", "#00c2b8", "#f0027f"];
const TAG_CLASSES = {
  "NOUN PROPN": "#332288", "VERB AUX": "#cc1122", "ADJ ADV": "#55aa00", PRON: "#b030e0",
  "DET NUM": "#a07800", "ADP PART CCONJ SCONJ": "#006060", "PUNCT SYM": "#888888", "INTJ X": "#ff7f6e",
};
const languageColours = Object.fromEntries(
  data.languages.map((name, index) => [name, LANGUAGE_COLOURS[index] ?? `hsl(${Math.round(index * 137.5) % 360}, 60%, ${30 + (index % 3) * 10}%)`]),
);
const tagClasses = data.tags.map((tag) => Object.keys(TAG_CLASSES).find((names) => names.split(" ").includes(tag)));
const folded = data.sentences.map((texts) => texts.map(fold));

// The state is kept in the browser's history, so that Back and Reload bring the same view.
const fresh = () => ({
  query: "", parts: false, view: "the encoders", colour: "language", drag: matchMedia("(pointer: coarse)").matches ? "scroll" : "pan",
  hidden: [], selected: null, held: null, views: {},
});
const CONTROLS = { query: "value", parts: "checked", view: "value", colour: "value", drag: "value" };
let state = history.state?.maps === data.identity ? history.state : fresh();
let chosen = null; // the rows that the search and the selection leave; null for all
const remember = () => history.replaceState({ ...state, maps: data.identity }, "");

function element(parent, name, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

function withSwatch(parent, name, colour, ...content) {
  const made = element(parent, name);
  element(made, "i").style.background = colour;
  made.append(...content);
  return made;
}

class SpaceMap {
  constructor(column, variant, kind) {
    Object.assign(this, { variant, kind });
    const section = element(column, "section", { className: kind });
    this.space = element(element(section, "h2", { textContent: variant.name }), "span");
    const frame = element(section, "div", { className: "frame" });
    this.legend = element(section, "div", { className: "legend" });
    this.status = element(section, "p", { className: "status" });
    this.scatter = new Scatter(element(frame, "div", { className: "map" }), data.grid, {
      onHover: (point) => point && !state.held && point !== shown && show(point),
      onTap: (point) => hold(point),
      onSelect: (points) => change({ selected: points.length ? [...new Set(points.map((own) => own.row))] : null }),
      onDrawn: (counts) => this.drawn(counts),
    });
    const buttons = element(frame, "div", { className: "zoom" });
    for (const [text, title, factor] of [["+", "Zoom in", 2], ["−", "Zoom out", 0.5]]) {
      element(buttons, "button", { textContent: text, title, ariaLabel: title, onclick: () => this.scatter.zoom(factor) });
    }
  }

  // Each space has its own layout, and so keeps its own zoom.
  get key() {
    return JSON.stringify([this.variant.name, this.kind === "words" ? "words" : state.view]);
  }

  points() {
    const [words, hidden, points] = [this.kind === "words", new Set(state.hidden), []];
    const view = words ? { points: this.variant.words } : (this.variant.views[state.view] ?? { points: [] });
    for (let index = 0; index < view.points.length / 2; index++) {
      const row = words ? data.words.row[index] : Math.floor(index / view.languages.length);
      const language = data.languages[words ? data.words.language[index] : view.languages[index % view.languages.length]];
      const tagClass = words && state.colour === "tag" && tagClasses[data.words.tag[index]];
      const isChosen = !chosen || chosen.has(row);
      if (hidden.has(language) || hidden.has(tagClass) || (words && !isChosen)) continue;
      points.push({
        x: view.points[2 * index], y: view.points[2 * index + 1], row, language, isChosen,
        colour: TAG_CLASSES[tagClass] ?? languageColours[language],
        lot: (row * 0.6180339887) % 1, // a sample keeps a sentence together with its translations
        text: words ? data.words.text[index] : "", tag: words ? data.tags[data.words.tag[index]] : "",
      });
    }
    return points;
  }

  update() {
    const words = this.kind === "words";
    this.space.textContent = words ? "words in the encoders" : `sentences in ${state.view}`;
    const present = words ? data.languages : (this.variant.views[state.view]?.languages ?? []).map((index) => data.languages[index]);
    const colours = words && state.colour === "tag" ? Object.entries(TAG_CLASSES) : present.map((name) => [name, languageColours[name]]);
    this.legend.replaceChildren();
    for (const [name, colour] of colours) {
      const isHidden = state.hidden.includes(name);
      Object.assign(withSwatch(this.legend, "button", colour, name), {
        ariaPressed: !isHidden,
        onclick: () => change({ hidden: isHidden ? state.hidden.filter((own) => own !== name) : [...state.hidden, name] }),
      });
    }
    Object.assign(this.scatter, { drag: state.drag, view: state.views[this.key] });
    this.scatter.draw(this.points());
  }

  drawn({ drawn, inView, isLabelled }) {
    const [count, of] = [drawn, inView].map((own) => own.toLocaleString("en"));
    const advice = drawn < inView ? "; zoom in for all" : this.kind === "words" && !isLabelled ? "; zoom in or search for labels" : "";
    const lacksView = this.kind === "sentences" && !this.variant.views[state.view];
    this.status.textContent = lacksView ? "This model has no such map." : `${drawn < inView ? `${count} of ` : ""}${of} points in view${advice}`;
    state.views[this.key] = this.scatter.view;
    clearTimeout(SpaceMap.saving);
    SpaceMap.saving = setTimeout(remember, 300); // browsers limit how often the history may change
  }
}

let shown = null;

// The panel keeps the last sentence, so that it can be read and copied.
function show(point) {
  shown = point;
  const hub = (points) => points.find((own) => own.language === point.language) ?? points[0];
  maps.forEach((map) => map.scatter.link(point?.row ?? null, map.kind === "sentences" ? hub : null));
  const panel = byId("panel");
  panel.replaceChildren(point ? "" : "Point at a dot, or tap it, to read its sentence.");
  if (!point) return;
  if (state.held) element(panel, "button", { textContent: "Release", onclick: () => hold(null) });
  element(element(panel, "p"), "b", { textContent: `${point.text || ""} ${point.tag || ""}`.trim() || `Line ${data.lines[point.row]}` });
  data.languages.forEach((name, index) => {
    const line = withSwatch(panel, "div", languageColours[name], `${name}: `);
    element(line, "bdi", { textContent: data.sentences[point.row][index], className: name === point.language ? "own" : "" });
  });
}

function hold(point) {
  state.held = point;
  remember();
  show(point);
  if (point) document.querySelector("aside").scrollTop = 0;
}

function search() {
  const query = fold(state.query.normalize("NFC")).trim().replace(/\s+/g, " ");
  const [rows, list] = [query || state.selected ? (state.selected ?? [...folded.keys()]) : null, byId("matches")];
  const matches = (rows ?? []).flatMap((row) => {
    const places = folded[row].map((text, index) => (state.hidden.includes(data.languages[index]) ? -1 : query ? find(text, query, state.parts) : 0));
    const index = places.findIndex((place) => place >= 0);
    return index < 0 ? [] : [{ row, index, start: places[index] }];
  });
  chosen = rows && new Set(matches.map((match) => match.row));
  const [found, all] = [matches.length, folded.length].map((own) => own.toLocaleString("en"));
  byId("count").textContent = `${chosen ? `${found} of ` : ""}${all} sentences${matches.length > MOST_LISTED ? `; the first ${MOST_LISTED} are listed` : ""}`;
  list.replaceChildren();
  for (const { row, index, start } of matches.slice(0, MOST_LISTED)) {
    const [before, match, after] = around(data.sentences[row][index], start, start + query.length);
    const item = withSwatch(list, "li", languageColours[data.languages[index]]);
    const text = element(item, "bdi", { textContent: before });
    element(text, "mark", { textContent: match });
    text.append(after);
    item.onclick = () => hold({ row, language: data.languages[index] });
  }
}

function change(changes) {
  Object.assign(state, changes);
  remember();
  Object.entries(CONTROLS).forEach(([id, property]) => byId(id)[property] !== state[id] && (byId(id)[property] = state[id]));
  search();
  maps.forEach((map) => map.update());
  const kept = state.held ?? shown;
  show(kept && (state.held || !chosen || chosen.has(kept.row)) ? kept : null);
}

Bokeh.set_log_level("warn");
const maps = data.variants.flatMap((variant) => {
  const column = element(document.querySelector("main"), "div");
  return [new SpaceMap(column, variant, "sentences"), new SpaceMap(column, variant, "words")];
});
for (const name of new Set(data.variants.flatMap((variant) => Object.keys(variant.views)))) {
  element(byId("view"), "option", { textContent: name });
}
Promise.all(maps.map((map) => map.scatter.ready)).then(() => {
  Object.entries(CONTROLS).forEach(([id, property]) => (byId(id).oninput = () => change({ [id]: byId(id)[property] })));
  byId("reset").onclick = () => {
    shown = null;
    change(fresh());
  };
  addEventListener("pageshow", () => change({}));
  change({});
  document.body.dataset.ready = true;
});
document.querySelector("form").onsubmit = (event) => event.preventDefault();
