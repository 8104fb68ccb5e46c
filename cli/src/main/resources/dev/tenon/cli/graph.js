// The graph: drawing it, and moving the view over it.

const [WIDTH, HEIGHT] = data.box;
const MARGIN = 16;
const MAP_ROW = 40; // the most pixels of the overview that a row of nodes takes
const view = byId("view");
const scene = byId("scene");
const map = byId("map");
const camera = { x: 0, y: 0, zoom: 1 }; // the point of the graph that is in the middle
let shown;
let chosen;
let extent;
let matches = [];
let matchAt = 0;

const clipped = (text, most) => (text.length > most ? text.slice(0, most - 1) + "…" : text);

function drawNode(node) {
  const [x, y] = shown.corners[node.index];
  const title = node.op ? kindWithActivation(node) : node.name;
  node.element = svg(
    "g",
    { class: "node " + toneOf(node), transform: `translate(${x} ${y})`, onclick: () => choose(node) },
    svg("title", {}, label(node)),
    svg("rect", { width: WIDTH, height: HEIGHT, rx: node.op ? 7 : HEIGHT / 2 }),
    svg("text", { x: WIDTH / 2, y: 18 }, clipped(visible(title), 27)),
    svg("text", { x: WIDTH / 2, y: 33 }, clipped(node.results[0] ?? "", 30)),
  );
  return node.element;
}

function drawEdge(edge) {
  const [from, to, points] = edge;
  const [x0, y0] = shown.corners[from];
  const [x1, y1] = shown.corners[to];
  const route = points.length
    ? points
    : [
        [x0 + WIDTH / 2, y0 + HEIGHT],
        [x1 + WIDTH / 2, y1],
      ];
  edge.element = svg("path", { class: points.length ? "edge" : "edge long", d: "M" + route.join("L") });
  return edge.element;
}

function show(graph) {
  choose(undefined);
  shown = graph;
  byId("graphs").selectedIndex = data.graphs.indexOf(graph);
  const drawn = graph.corners.length ? graph.nodes : [];
  scene.replaceChildren(svg("g", {}, graph.edges.map(drawEdge)), svg("g", {}, drawn.map(drawNode)));
  const points = [...graph.corners.map(([x, y]) => [x + WIDTH, y + HEIGHT]), ...graph.edges.flatMap((edge) => edge[2])];
  const reach = (axis) => points.reduce((most, point) => Math.max(most, point[axis]), 0) + 12;
  extent = { x: reach(0), y: reach(1) };
  const hidden = graph.edges.filter((edge) => !edge[2].length).length;
  byId("hint").classList.toggle("alone", drawn.length < graph.nodes.length);
  byId("hint").textContent =
    drawn.length < graph.nodes.length
      ? "This graph is too large to draw; search still finds its ops."
      : "Drag or scroll to move, Ctrl + scroll to zoom." +
        (hidden ? ` ${hidden} long edges show only at a chosen op.` : "");
  look(
    (graph.corners[0]?.[0] ?? 0) + WIDTH / 2,
    0,
    Math.max(0.75, Math.min(1, view.clientWidth / (extent.x + 2 * MARGIN))),
  );
  markMatches();
}

const fitting = () =>
  Math.min(1.1, view.clientWidth / (extent.x + 2 * MARGIN), view.clientHeight / (extent.y + 2 * MARGIN));
function fit() {
  choose(undefined);
  look(extent.x / 2, extent.y / 2, fitting());
}
const mapScale = () => Math.min(map.clientHeight / extent.y, MAP_ROW / (2 * HEIGHT));

/** Keeps the view on the graph, or the graph in the middle of a view that is larger. */
function within(at, size, seen) {
  const low = seen / 2 - MARGIN;
  const high = size - low;
  return low > high ? size / 2 : Math.max(low, Math.min(high, at));
}
const isNarrow = () => getComputedStyle(document.body).flexDirection === "column";
/** How much of the view the details hide: at its right, or in a narrow window at its bottom. */
function covered() {
  const { offsetWidth, offsetHeight } = byId("details");
  if (!chosen) return { x: 0, y: 0 };
  return isNarrow() ? { x: 0, y: offsetHeight + MARGIN } : { x: offsetWidth + MARGIN, y: 0 };
}

function look(x, y, zoom = camera.zoom) {
  camera.x = within(x, extent.x + covered().x / zoom, view.clientWidth / zoom);
  camera.y = within(y, extent.y + covered().y / zoom, view.clientHeight / zoom);
  camera.zoom = zoom;
  scene.setAttribute(
    "transform",
    `translate(${view.clientWidth / 2} ${view.clientHeight / 2}) scale(${zoom}) translate(${-camera.x} ${-camera.y})`,
  );
  scene.classList.toggle("far", zoom < 0.3);
  const seen = view.clientHeight / zoom;
  const top = Math.max(0, camera.y - seen / 2);
  byId("window").style.top = top * mapScale() + "px";
  byId("window").style.height = Math.min(seen, extent.y - top) * mapScale() + "px";
}

/** Keeps the point at this offset from the middle where it is. */
function zoomBy(factor, dx = 0, dy = 0) {
  const zoom = Math.max(Math.min(fitting(), 0.2), Math.min(3, camera.zoom * factor));
  const shift = 1 / camera.zoom - 1 / zoom;
  look(camera.x + dx * shift, camera.y + dy * shift, zoom);
}
const pan = (dx, dy) => look(camera.x + dx / camera.zoom, camera.y + dy / camera.zoom);

/** A long graph drifts sideways, so going along it must follow its nodes. */
function travel(y) {
  const near = shown.corners.filter((corner) => Math.abs(corner[1] - y) < 4 * HEIGHT).map(([x]) => x + WIDTH / 2);
  const reach = Math.max(0, view.clientWidth / camera.zoom / 2 - WIDTH);
  const gap = near.map((x) => x - camera.x).sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? 0;
  look(Math.abs(gap) > reach ? camera.x + gap - (Math.sign(gap) * reach) / 2 : camera.x, y);
}

function markMatches() {
  const found = new Set(matches);
  const pen = map.getContext("2d");
  const colors = new Map();
  const sx = Math.min((map.width - 32) / extent.x, 0.3);
  const sy = (mapScale() * map.height) / map.clientHeight;
  pen.clearRect(0, 0, map.width, map.height);
  shown.corners.forEach(([x, y], index) => {
    const node = shown.nodes[index];
    const tone = toneOf(node);
    const match = found.has(node);
    node.element.classList.toggle("match", match);
    if (!colors.has(tone)) colors.set(tone, getComputedStyle(node.element).color);
    pen.fillStyle = colors.get(tone);
    pen.globalAlpha = found.size ? 0.3 : 0.55;
    pen.fillRect(map.width / 2 + (x - extent.x / 2) * sx, y * sy, Math.max(6, WIDTH * sx), Math.max(1, HEIGHT * sy));
    pen.globalAlpha = 1;
    if (match || node.misfit) pen.fillRect(0, y * sy, 12, Math.max(5, HEIGHT * sy));
  });
}

function choose(node) {
  chosen?.element?.classList.remove("chosen");
  chosen = node;
  node?.element?.classList.add("chosen");
  for (const edge of shown?.edges ?? [])
    edge.element.classList.toggle("chosen", edge[0] === node?.index || edge[1] === node?.index);
  byId("details").hidden = !node;
  if (node) byId("details").replaceChildren(details(node));
}

function reveal(node) {
  if (node.graph !== shown) show(node.graph);
  choose(node);
  const corner = shown.corners[node.index];
  const zoom = Math.max(camera.zoom, 0.75);
  if (corner) look(corner[0] + (WIDTH + covered().x / zoom) / 2, corner[1] + (HEIGHT + covered().y / zoom) / 2, zoom);
}

/** In a narrow window the graph is below the panels. */
function goTo(node) {
  reveal(node);
  byId("stage").scrollIntoView();
}
