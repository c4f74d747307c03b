// The side panel. Users' words go only into textContent, so they stay text.
const element = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const data = JSON.parse(element("data").textContent);
const byId = new Map(data.nodes.map((node) => [node.id, node]));
const layers = [...new Set(data.nodes.map((node) => node.layer)), "relation"];
const state = { shown: new Set(layers.filter((layer) => layer !== "building")), found: null, selected: null };
const search = makeSearch(data);
const scene = makeScene(element("scene"), data, byId, state, select);
const named = (node) => `${node.label} ${node.id}`;

function select(node) {
  state.selected = node;
  const metres = (vector) => vector.map((value) => value.toFixed(2)).join(", ") + " m";
  element("details").textContent = !node ? "" : [
    `${named(node)} (${node.layer}), confidence ${node.confidence}`,
    `at ${metres(node.position)} in ${data.frame}`,
    `size ${metres(node.size)}`,
    ...Object.entries(node.attributes).map((entry) => entry.join(": ")),
    ...data.edges.filter(([from, , to]) => from === node.id || to === node.id)
      .map(([from, predicate, to]) => `${named(byId.get(from))} ${predicate} ${named(byId.get(to))}`),
  ].join("\n");
  scene.redraw();
}

const rows = new Map(data.nodes.map((node) => {
  const row = create("button", { textContent: `${named(node)} ` });
  row.append(create("small", { textContent: node.attributes.color ?? node.layer }));
  row.style.borderColor = node.ink;
  row.onclick = () => { select(node); scene.frame([node], 3); };
  return [node, row];
}));

function list() {
  const text = element("search").value.trim();
  let nodes = data.nodes, note = "";
  try {
    if (text) nodes = search(text);
  } catch (error) {
    nodes = data.nodes.filter((node) => named(node).toLowerCase().includes(text.toLowerCase()));
    note = nodes.length ? " have this in their name" : `: ${error.message}`;
  }
  state.found = text ? new Set(nodes) : null;
  element("status").textContent = `${nodes.length} of ${data.nodes.length} nodes${note}`;
  const found = document.createDocumentFragment();
  for (const node of nodes) found.append(rows.get(node));
  element("list").replaceChildren(found);
  scene.redraw();
}

for (const layer of layers) {
  const box = create("input", { type: "checkbox", checked: state.shown.has(layer) }), label = create("label");
  box.onchange = () => { state.shown[box.checked ? "add" : "delete"](layer); scene.redraw(); };
  label.append(box, `${layer}s`);
  element("layers").append(label, " ");
}
document.title = element("title").textContent = data.title;
element("search").oninput = list;
list();
