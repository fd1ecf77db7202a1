// One map, drawn by BokehJS. It knows points and their colours, and nothing of sentences.

const MOST_DRAWN = 4000; // of more points in view, an even sample is drawn; all answer the pointer
const MOST_LABELLED = 110; // beyond so many, only the words of the sentence in the panel are
const REACH = { mouse: 12, touch: 24 }; // pixels within which a point is picked
const FAINT = "#d5dae0";

class Scatter {
  // A point has x, y, colour, row and isChosen; and text, if it may be labelled.
  constructor(frame, extent, { onHover, onTap, onSelect, onDrawn }) {
    Object.assign(this, { frame, extent, onDrawn, points: [], inView: [], labels: [], linked: [] });
    const whole = this.whole = [-0.03 * extent, 1.03 * extent];
    this.ranges = [0, 1].map(() => new Bokeh.Range1d({ start: whole[0], end: whole[1], min_interval: extent / 1000 }));
    const wheel = new Bokeh.WheelZoomTool({ modifiers: { ctrl: true }, speed: 1 / 300, maintain_focus: false });
    this.tools = { pan: new Bokeh.PanTool(), select: new Bokeh.BoxSelectTool({ renderers: [] }) };
    this.plot = Bokeh.Plotting.figure({
      x_range: this.ranges[0], y_range: this.ranges[1], x_axis_type: null, y_axis_type: null,
      tools: [wheel, ...Object.values(this.tools)], active_scroll: wheel, active_drag: this.tools.pan, toolbar_location: null,
      sizing_mode: "stretch_both", min_border: 0, outline_line_color: null, lod_threshold: null,
    });
    const [x, y, colour] = ["x", "y", "colour"].map((field) => ({ field }));
    const source = (...fields) => new Bokeh.ColumnDataSource({ data: Object.fromEntries(fields.map((own) => [own, []])) });
    this.sources = {
      dots: source("x", "y", "colour"),
      labels: source("x", "y", "colour", "text", "x0", "y0", "x1", "y1"),
      lines: source("x", "y", "x1", "y1"),
      linked: source("x", "y", "colour"),
    };
    const { dots, labels, lines, linked } = this.sources;
    const ends = { x1: { field: "x1" }, y1: { field: "y1" } };
    this.dots = this.plot.scatter({ x, y, fill_color: colour, line_color: null, fill_alpha: 0.8, source: dots });
    // The rest is on the overlay, so that hovering does not repaint the dots.
    this.plot.segment({ x0: { field: "x0" }, y0: { field: "y0" }, ...ends, line_color: colour, line_width: 0.7, source: labels }).level = "overlay";
    this.plot.text({
      x, y, text: { field: "text" }, text_color: colour, text_baseline: "middle", source: labels,
      text_font: LABEL_FONT.family, text_font_size: LABEL_FONT.size, background_fill_color: "#fff", background_fill_alpha: 0.8,
    }).level = "overlay";
    this.plot.segment({ x0: x, y0: y, ...ends, line_color: "#1c2128", source: lines }).level = "overlay";
    this.plot.scatter({ x, y, size: 9, fill_color: colour, line_color: "#1c2128", source: linked }).level = "overlay";

    const on = (event, execute) => this.plot.js_event_callbacks[event] = [{ execute }];
    on("selectiongeometry", ({ geometry: box, final }) => {
      const between = (value, a, b) => (value - a) * (value - b) <= 0;
      if (final) onSelect(this.inView.filter((own) => between(own.x, box.x0, box.x1) && between(own.y, box.y0, box.y1)));
    });
    this.listen(onHover, onTap);
    this.ready = Bokeh.Plotting.show(this.plot, frame).then(() => {
      const redrawSoon = () => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.draw(), 80);
      };
      this.ranges.forEach((range) => range.change.connect(redrawSoon));
      new ResizeObserver(redrawSoon).observe(frame);
    });
  }

  listen(onHover, onTap) {
    let pressed = null;
    this.frame.onpointerdown = (event) => (pressed = event);
    this.frame.onpointermove = (event) => event.buttons || onHover(this.nearest(event));
    this.frame.onpointerup = (event) => {
      if (pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < 5) onTap(this.nearest(event));
      pressed = null;
    };
    // Two fingers move and zoom the map with them. Bokeh's own pinch zooms at a rate of its own, and cannot move.
    let held = null;
    const pinch = (event) => {
      const before = held;
      const [a, b] = event.touches;
      held = b && {
        centre: this.shareAt({ clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 }),
        gap: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY),
      };
      if (held) event.preventDefault();
      if (held && before) this.zoom(held.gap / before.gap, before.centre, held.centre);
    };
    for (const name of ["touchstart", "touchmove", "touchend", "touchcancel"]) this.frame.addEventListener(name, pinch, { passive: false });
    this.frame.addEventListener("pointerdown", (event) => event.isPrimary || ((pressed = null), event.stopPropagation()), true);
    this.frame.addEventListener("pointermove", (event) => held && event.stopPropagation(), true);
  }

  set drag(mode) {
    Object.entries(this.tools).forEach(([name, tool]) => (tool.active = name === mode));
  }

  get view() {
    return this.ranges.flatMap(({ start, end }) => [start, end]);
  }

  set view(ends) {
    const [left, right, bottom, top] = ends ?? [...this.whole, ...this.whole];
    this.ranges[0].setv({ start: left, end: right });
    this.ranges[1].setv({ start: bottom, end: top });
  }

  // What was at the shares `from` of the map's width and height comes to `to`.
  zoom(factor, from = [0.5, 0.5], to = from) {
    this.view = this.ranges.flatMap(({ start, end }, axis) => {
      const span = Math.max(this.extent / 1000, Math.min(2 * this.extent, (end - start) / factor));
      const low = start + from[axis] * (end - start) - to[axis] * span;
      return [low, low + span];
    });
  }

  shareAt({ clientX, clientY }) {
    const { left, bottom, width, height } = this.frame.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height];
  }

  // From a point's coordinates to pixels, and back.
  get scale() {
    const [left, right, bottom, top] = this.view;
    const [across, down] = [this.frame.clientWidth / (right - left), this.frame.clientHeight / (top - bottom)];
    return {
      toPixels: ({ x, y }) => ({ x: (x - left) * across, y: (top - y) * down }),
      fromPixels: (x, y) => [left + x / across, top - y / down],
    };
  }

  nearest(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    const [{ toPixels }, x, y] = [this.scale, event.clientX - left - 1, event.clientY - top - 1];
    let [best, least] = [null, (REACH[event.pointerType] ?? REACH.mouse) ** 2];
    for (const point of this.inView) {
      const place = toPixels(point);
      const distance = (place.x - x) ** 2 + (place.y - y) ** 2;
      if (point.isChosen && distance < least) [best, least] = [point, distance];
    }
    return best;
  }

  draw(points = this.points) {
    const [left, right, bottom, top] = this.view;
    this.points = points;
    this.inView = points.filter(({ x, y }) => x >= left && x <= right && y >= bottom && y <= top);
    const sample = (own) => own.filter((point) => point.lot * own.length < MOST_DRAWN);
    const chosen = this.inView.filter((point) => point.isChosen);
    const [faint, drawn] = [sample(this.inView.filter((point) => !point.isChosen)), sample(chosen)];
    const all = [...faint, ...drawn];
    this.dots.glyph.size = all.length > 1500 ? 3 : 5;
    this.fill("dots", all, { x: (own) => own.x, y: (own) => own.y, colour: (own) => (own.isChosen ? own.colour : FAINT) });
    const named = this.named(drawn);
    this.isLabelled = named.length <= MOST_LABELLED && drawn.length === chosen.length;
    this.label(this.isLabelled ? named : this.named(this.linked));
    this.onDrawn({ drawn: drawn.length, inView: chosen.length, isLabelled: this.isLabelled });
  }

  fill(name, entries, columns) {
    this.sources[name].data = Object.fromEntries(Object.entries(columns).map(([field, of]) => [field, entries.map(of)]));
  }

  // The words in view, in pixels. Where a word of one colour recurs in one spot, one label serves.
  named(points) {
    const [{ toPixels }, spots] = [this.scale, new Map()];
    const [width, height] = [this.frame.clientWidth, this.frame.clientHeight];
    for (const own of points.filter((point) => point.text)) {
      const { x, y } = toPixels(own);
      if (x < 0 || y < 0 || x > width || y > height) continue;
      spots.set(`${own.text} ${own.colour} ${Math.round(x / 24)} ${Math.round(y / 24)}`, { text: own.text, colour: own.colour, x, y, own });
      if (spots.size > 4 * MOST_LABELLED) break;
    }
    return [...spots.values()];
  }

  label(dots) {
    const { fromPixels } = this.scale;
    this.labels = placeLabels(dots.slice(0, MOST_LABELLED), this.frame.clientWidth, this.frame.clientHeight);
    this.fill("labels", this.labels, {
      text: ({ dot }) => dot.text, colour: ({ dot }) => dot.colour,
      x: ({ box }) => fromPixels(box.left, 0)[0], y: ({ y }) => fromPixels(0, y)[1],
      x0: ({ dot }) => dot.own.x, y0: ({ dot }) => dot.own.y,
      x1: ({ x }) => fromPixels(x, 0)[0], y1: ({ y }) => fromPixels(0, y)[1],
    });
  }

  // Marks one row's points; and joins each to the one that `hubOf` picks.
  link(row, hubOf) {
    this.linked = row === null ? [] : this.points.filter((point) => point.row === row);
    clearTimeout(this.labelling);
    if (!this.isLabelled) {
      this.label([]);
      this.labelling = setTimeout(() => this.isLabelled || this.label(this.named(this.linked)), 120); // once the pointer rests
    }
    const hub = hubOf?.(this.linked);
    this.fill("linked", this.linked, { x: (own) => own.x, y: (own) => own.y, colour: (own) => own.colour });
    this.fill("lines", hub ? this.linked : [], { x: (own) => own.x, y: (own) => own.y, x1: () => hub.x, y1: () => hub.y });
  }
}
