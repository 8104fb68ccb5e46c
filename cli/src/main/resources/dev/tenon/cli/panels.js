// The column of figures beside the graph.

const MOST_RANKED = 50;
const section = (title, ...content) => html("section", {}, html("h2", {}, title), ...content);
const note = (text) => html("p", {}, text);

const namesakes = Map.groupBy(ops, (op) => op.kind + " " + firstName(op));
/** The quantizer knows an op by its kind and name, which several may share. */
const opsCalled = (kind, name) => namesakes.get(kind + " " + name) ?? [];
/** Which of several is meant is not known, so they are searched for. */
function goToCalled(kind, name) {
  const called = opsCalled(kind, name);
  if (called.length < 2) return called.forEach(goTo);
  search(`${kind} ${visible(name)}`.trim());
  byId("stage").scrollIntoView();
}
function linkByName(kind, name) {
  const { length } = opsCalled(kind, name);
  const text = (name || kind) + (length > 1 ? ` (one of ${length})` : "");
  return length ? link(text, () => goToCalled(kind, name)) : text;
}

/** Items are [caption, value, tone], where the caption is made only if it is shown. */
function bars(items, spell) {
  const ranked = items.filter((item) => item[1] > 0).sort((a, b) => b[1] - a[1]);
  const sum = total(ranked, (item) => item[1]);
  const rows = ranked.slice(0, MOST_RANKED).map(([caption, value, tone]) => {
    const bar = html("div", {});
    const share = (100 * value) / sum;
    bar.style.width = (100 * value) / ranked[0][1] + "%";
    return html(
      "div",
      { class: "bar " + tone },
      cell(caption()),
      html("div", { class: "track" }, bar),
      cell(spell(value)),
      cell(share < 1 ? "<1%" : share.toFixed(0) + "%"),
    );
  });
  return folded(rows);
}

function header() {
  const tile = (value, caption) => html("div", {}, html("b", {}, value), caption);
  const work = total(nodes, (node) => node.work);
  return html(
    "header",
    {},
    html("h1", {}, data.title),
    note(data.about),
    html(
      "div",
      { class: "tiles" },
      data.file && tile(bytes(data.file.size), "file"),
      tile(count(data.opCount), "ops"),
      nodes.length > 0 && tile(bytes(total(nodes, (node) => node.bytes)), "constants"),
      work > 0 && tile(amount(work), "multiply-adds"),
    ),
    data.notes.map((text) => text.split("\n").map(note)),
  );
}

function signatures() {
  const tensors = (side, list) => list.map(([name, type]) => row(html("span", {}, html("i", {}, side), name), type));
  return section(
    "Interface",
    data.signatures.map(({ key, inputs, outputs }) =>
      group(key, [...folded(tensors("in", inputs)), ...folded(tensors("out", outputs))]),
    ),
  );
}

function differences({ outputs, departures }) {
  const wrong = outputs.filter((output) => !output.passed);
  const spell = (value) => (Number.isFinite(value) ? value.toExponential(1) : "∞");
  return section(
    "Differences from the source",
    verdict(
      !wrong.length,
      wrong.length ? `Outputs over their tolerance: ${wrong.length} of ${outputs.length}` : "Every output matches",
    ),
    [...Map.groupBy(outputs, (output) => output.signature)].map(([key, list]) =>
      group(
        key,
        list.map((output) =>
          row(output.name, `${spell(output.error)}, ${output.passed ? "within" : "over"} ${spell(output.tolerance)}`),
        ),
      ),
    ),
    note("An error is a fraction of the output's largest value."),
    wrong.map((output) => verdict(false, output.text)),
    departures.map(({ tensor, text }) => {
      const op = ops.find((each) => each.name === tensor);
      return group("The first tensor that departs", [op && linkTo(op), note(text)]);
    }),
  );
}

/** A taller bar is more noise: the axis is the signal-to-noise ratio, upside down. */
function errorPlot(layers) {
  const place = ([kind, name]) => opsCalled(kind, name)[0]?.order ?? ops.length;
  const ordered = layers
    .map((layer) => [place(layer), layer])
    .sort((a, b) => a[0] - b[0])
    .map((pair) => pair[1]);
  const worst = layers[0][2];
  const top = Math.floor(worst / 10) * 10;
  const bottom = Math.min(top + 60, Math.floor(layers.at(-1)[2] / 10) * 10 + 10);
  const y = (snr) => 8 + (112 * (Math.min(snr, bottom - 0.5) - top)) / (bottom - top);
  const step = 436 / layers.length;
  const width = Math.min(28, step > 4 ? step * 0.75 : step);
  const grid = [];
  for (let snr = top; snr <= bottom; snr += 10) {
    const at = snr === bottom ? 120 : y(snr);
    grid.push(
      svg("line", { x1: 42, x2: 480, y1: at, y2: at }),
      svg("text", { x: 36, y: at + 3, "text-anchor": "end" }, snr + " dB"),
    );
  }
  return svg(
    "svg",
    { class: "plot", viewBox: "0 0 480 138", role: "img", "aria-label": "Error by layer" },
    grid,
    ordered.map(([kind, name, snr], index) =>
      svg(
        "rect",
        {
          class: snr < worst + 3 ? "cast" : "layer",
          x: 44 + step * (index + 0.5) - width / 2,
          y: y(snr),
          width,
          height: 120 - y(snr),
          onclick: () => goToCalled(kind, name),
        },
        svg("title", {}, `${name} (${kind}): ${decibels(snr)}`),
      ),
    ),
    svg("text", { x: 262, y: 135, "text-anchor": "middle" }, "Layers in the model's order; taller is noisier"),
  );
}

function quantization({ precision, floatSize, samples, outputs, layers, floats }) {
  for (const [kind, name, snr] of layers) {
    const called = opsCalled(kind, name);
    if (called.length === 1) called[0].snr = snr;
  }
  return section(
    "Quantization error",
    note(
      `${precision}, from ${bytes(floatSize)} in float. ` +
        (samples ? `Signal to noise, measured on ${samples} samples.` : "Give --calibration to measure the error."),
    ),
    layers.length > 0 && errorPlot(layers),
    group(
      "Outputs",
      folded(
        outputs.map(([key, name, snr]) => row(data.signatures.length > 1 ? `${key}: ${name}` : name, decibels(snr))),
      ),
    ),
    group(
      "Noisiest layers",
      folded(layers.slice(0, MOST_RANKED).map(([kind, name, snr]) => row(linkByName(kind, name), decibels(snr)))),
    ),
    group("Left in float", folded(floats.map(([kind, name, reason]) => row(linkByName(kind, name), reason)))),
  );
}

function misfits() {
  const unfit = ops.filter((op) => op.misfit);
  return section(
    "Target: " + data.target,
    verdict(
      !unfit.length,
      unfit.length ? `Ops that do not fit: ${count(unfit.length)} of ${count(data.opCount)}` : "Every op fits",
    ),
    [...Map.groupBy(unfit, (op) => `${op.kind}: ${op.misfit}`)].map(([reason, list]) =>
      group(reason, folded(list.map((op) => row(linkTo(op), op.results[0] ?? "")))),
    ),
  );
}

function costs(title, measure, spell, remarks) {
  const kinds = [...Map.groupBy(nodes.filter(measure), (node) => node.kind)];
  const graphs = data.graphs.filter((graph) => graph.nodes.some(measure));
  const byKind = ([kind, list]) => [() => link(kind, () => search(kind)), total(list, measure), familyOf(kind)];
  const byGraph = (graph) => [() => link(graph.name, () => show(graph)), total(graph.nodes, measure), "control"];
  const byOp = (node) => [() => linkTo(node), measure(node), toneOf(node)];
  return (
    kinds.length > 0 &&
    section(
      title,
      remarks.filter(Boolean).map(note),
      graphs.length > 1 && group("By function", bars(graphs.map(byGraph), spell)),
      kinds.length > 1 && group("By kind", bars(kinds.map(byKind), spell)),
      group("By op", bars(nodes.map(byOp), spell)),
    )
  );
}

function constants() {
  const rest = data.file?.isTflite && data.file.size - total(nodes, (node) => node.bytes);
  return costs("Where the bytes go", (node) => node.bytes, bytes, [
    rest > 0 && `Beside these constants, the file has ${bytes(rest)} of graph, names, scales and metadata.`,
  ]);
}

function arithmetic() {
  const working = ops.filter((op) => op.work);
  const isUnknown = (type) => /\?|unknown/.test(type);
  return costs("Where the multiply-adds go", (node) => node.work, amount, [
    working.some((op) => op.results.some(isUnknown)) && "A size that is not known counts as 1.",
    working.some((op) => op.graph !== data.graphs[0]) && "Each signature, function, branch and loop body counts once.",
  ]);
}

/** Without a source to go by, as for a .tflite file, only an activation tells of a fusion. */
function fusions() {
  const recipe = (op) =>
    op.parts.length > 1 ? `${op.parts.map(([kind]) => kind).join(" + ")} → ${op.kind}` : kindWithActivation(op);
  const fused = Map.groupBy(
    ops.filter((op) => op.parts.length > 1 || op.activation),
    recipe,
  );
  const alike = ([text, list]) =>
    html(
      "details",
      { class: "fusion" },
      html("summary", {}, row(text, count(list.length) + "×")),
      list.map((op) => html("div", {}, linkTo(op))),
    );
  const rules = data.firings.filter(([rule]) => !/^(lower|raise)-/.test(rule)); // those only translate
  const content = [
    ...folded([...fused].sort((a, b) => b[1].length - a[1].length).map(alike)),
    ...group(
      "Rules that fired",
      folded(rules.sort((a, b) => b[1] - a[1]).map(([rule, times]) => row(rule, count(times) + "×"))),
    ),
  ];
  return content.length > 0 && section("What was fused", content);
}

document.title = visible(data.title) + " – Tenon report";
fill(byId("panels"), {}, [
  header(),
  data.verification && differences(data.verification),
  signatures(),
  data.target && misfits(),
  data.quantization && quantization(data.quantization),
  constants(),
  arithmetic(),
  fusions(),
  section(
    "Ops in the file",
    bars(
      data.counts.map(([kind, times]) => [() => kind, times, familyOf(kind)]),
      count,
    ),
  ),
]);
startGraph();
