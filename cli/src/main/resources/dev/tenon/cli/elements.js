"use strict";
// The report's data, and the pieces that the graph and the panels are built of. A string only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const nodes = data.graphs.flatMap((graph) => graph.nodes.map((node, index) => Object.assign(node, { graph, index })));
const ops = nodes.filter((node) => node.op);
ops.forEach((op, order) => {
  op.order = order;
});

/** Spells out the characters that are invisible, or that would reorder the text around them. */
const visible = (text) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (c) => "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "onclick") element.onclick = value;
    else element.setAttribute(key, value);
  }
  for (const child of children.flat(2)) if (child) element.append(typeof child === "string" ? visible(child) : child);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("view").namespaceURI, tag), attributes, children);

function scaled(value, units) {
  let unit = 0;
  for (; value >= 999.95 && unit < units.length - 1; unit++) value /= 1000;
  return (unit ? value.toFixed(1) : value) + units[unit];
}
const bytes = (value) => scaled(value, [" B", " kB", " MB", " GB", " TB"]);
const amount = (value) => scaled(value, ["", " k", " M", " G", " T"]);
const decibels = (value) => value.toFixed(1) + " dB";
const total = (items, measure) => items.reduce((sum, item) => sum + measure(item), 0);
const count = (value) => value.toLocaleString("en");
/** TensorFlow's converter joins the names of all that went into an op with semicolons. */
const firstName = (node) => node.name.split(";")[0];
const label = (node) => firstName(node) || node.kind;
const kindWithActivation = (op) => op.kind + (op.activation && " + " + op.activation);

const cell = (content) => (typeof content === "string" ? html("span", {}, content) : content);
const row = (left, right) => html("div", { class: "row" }, cell(left), cell(right));
const link = (text, onclick) => html("button", { class: "link", title: visible(text), onclick }, html("bdi", {}, text));
const nameCell = (text) => html("span", { class: "name", title: visible(text) }, html("bdi", {}, text));
const linkTo = (node) => link(label(node), () => goTo(node));
const group = (title, rows) => (rows.length ? [html("h3", {}, title), ...rows] : []);
const verdict = (good, text) => html("p", { class: "verdict " + (good ? "good" : "bad") }, text);

const FAMILIES = [
  ["layer", /conv(_|olution|$)|fully_connected|matmul|dot_general|lstm|rnn|svdf/],
  ["cast", /quantize|^cast$|^convert$/],
  ["control", /^(while|if|case|call|call_once)$|variable|var_handle|hashtable/],
  [
    "layout",
    /shape|transpose|squeeze|expand_dims|slice|concat|pack|split|pad|tile|gather|broadcast|_to_(space|depth|batch)/,
  ],
];
const familyOf = (kind) => FAMILIES.find(([, pattern]) => pattern.test(kind))?.[0] ?? "math";
const toneOf = (node) => (node.misfit ? "bad" : node.op ? familyOf(node.kind) : "end");

const ROWS_SHOWN = 6;
const folded = (rows) =>
  rows.length <= ROWS_SHOWN + 1
    ? rows
    : [
        ...rows.slice(0, ROWS_SHOWN),
        html("details", {}, html("summary", {}, `${rows.length - ROWS_SHOWN} more`), rows.slice(ROWS_SHOWN)),
      ];
