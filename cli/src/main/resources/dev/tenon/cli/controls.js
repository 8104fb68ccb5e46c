// What a user does with the graph: searching, pointing and typing, and the details of the chosen node.

/** What the chosen node is, reads and was made from. */
function details(node) {
  const all = node.graph.nodes;
  const readers = all.filter((other) => other.operands.some(([, from]) => from === node.index));
  return html(
    "div",
    {},
    html("button", { class: "close", "aria-label": "Close", onclick: () => choose(undefined) }, "×"),
    html("h2", {}, node.kind),
    html("p", {}, node.name),
    node.misfit && verdict(false, "Does not fit the target: " + node.misfit),
    node.bytes > 0 && row("Constants", bytes(node.bytes)),
    node.work > 0 && row("Multiply-adds", amount(node.work)),
    node.snr !== undefined && row("Signal to noise", decibels(node.snr)),
    group("Made from", folded(node.parts.map(([kind, name]) => row(nameCell(name), kind)))),
    group(
      "Operands",
      node.operands.map(([type, from, otherwise]) => row(from >= 0 ? linkTo(all[from]) : otherwise, type)),
    ),
    group(
      "Results",
      node.results.map((type, index) => row(String(index), type)),
    ),
    group("Read by", folded(readers.map((reader) => row(linkTo(reader), reader.kind)))),
    group(
      "Regions",
      node.regions.map((index) =>
        row(
          link(data.graphs[index].name, () => show(data.graphs[index])),
          "",
        ),
      ),
    ),
    group(
      "Attributes",
      node.attributes.map(([key, value]) => row(key, value)),
    ),
  );
}

function search(text) {
  byId("search").value = text;
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  matches = !words.length
    ? []
    : nodes.filter((node) => {
        node.text ??= visible(
          [node.kind, node.name, node.activation, ...node.results, ...node.parts.flat()].join(" "),
        ).toLowerCase();
        return words.every((word) => node.text.includes(word));
      });
  byId("found").value = words.length ? "No match" : "";
  markMatches();
  goToMatch(0);
}

function goToMatch(index) {
  if (!matches.length) return;
  matchAt = (index + matches.length) % matches.length;
  byId("found").value = `${matchAt + 1} of ${matches.length}`;
  reveal(matches[matchAt]);
}

function listenToPointer() {
  let last;
  let travelled;
  view.onpointerdown = (event) => {
    last = event;
    travelled = 0;
  };
  view.onpointermove = (event) => {
    if (!event.buttons || event.pointerId !== last?.pointerId) return;
    const dx = last.clientX - event.clientX;
    const dy = last.clientY - event.clientY;
    travelled += Math.hypot(dx, dy);
    if (travelled > 4) view.setPointerCapture(event.pointerId); // which also keeps the click from a node
    pan(dx, dy);
    last = event;
  };
  view.onclick = (event) => {
    if (event.target === view && travelled <= 4) choose(undefined);
  };
  view.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      if (!event.ctrlKey && !event.metaKey)
        return event.deltaX ? pan(event.deltaX, event.deltaY) : travel(camera.y + event.deltaY / camera.zoom);
      const box = view.getBoundingClientRect();
      const step = Math.max(-30, Math.min(30, event.deltaY));
      zoomBy(Math.exp(-step / 100), event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2);
    },
    { passive: false },
  );
  map.onpointerdown = map.onpointermove = (event) => {
    if (event.buttons) travel(event.offsetY / mapScale());
  };
}

function startGraph() {
  byId("stage").hidden = !data.graphs.length;
  if (!data.graphs.length) return;
  fill(
    byId("graphs"),
    {},
    data.graphs.map((graph) => html("option", {}, graph.name)),
  );
  byId("graphs").hidden = data.graphs.length === 1;
  byId("graphs").onchange = (event) => show(data.graphs[event.target.selectedIndex]);
  byId("in").onclick = () => zoomBy(1.4);
  byId("out").onclick = () => zoomBy(1 / 1.4);
  byId("fit").onclick = fit;
  byId("search").oninput = (event) => search(event.target.value);
  byId("search").onkeydown = (event) => {
    if (event.key === "Enter") goToMatch(matchAt + (event.shiftKey ? -1 : 1));
  };
  view.onkeydown = (event) => {
    const step = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] }[event.key];
    if (!step) return;
    event.preventDefault();
    pan(...step);
  };
  window.onkeydown = (event) => {
    if (event.key === "Escape") choose(undefined);
  };
  listenToPointer();
  window.onresize = () => {
    pan(0, 0);
    markMatches();
  };
  show(data.graphs.find((graph) => graph.name === "serving_default") ?? data.graphs[0]);
  search(new URLSearchParams(location.hash.slice(1)).get("search") ?? "");
}
