// Names come from users' files, so they reach the page only as text nodes.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const { nodes, groups } = data;
const MAX_LISTED = 100;
const READABLE_SCALE = 0.7;
const WORST_FIRST = ["failed", "running", "waiting", "skipped", "succeeded"];

for (const list of [groups, nodes]) {
  list.forEach((item, index) => Object.assign(item, { id: `${list === nodes ? "n" : "g"}${index}`, children: [] }));
  for (const item of list) {
    item.parents = item.parents.map((index) => list[index]);
    item.parents.forEach((parent) => parent.children.push(item));
  }
}
nodes.forEach((node, index) => {
  Object.assign(node, { group: groups[node.group], status: data.status[index], note: data.notes[index] });
  (node.group.members ??= []).push(node);
});
for (const group of groups) {
  group.kind = counted(group.members.length, data.noun);
  group.status = WORST_FIRST.find((status) => group.members.some((node) => node.status === status));
}
// A box has the last part of a name in its first line, and the rest in its second.
for (const item of [...groups, ...nodes]) {
  const cut = item.members || data.noun === "pipeline" ? -1 : item.name.search(/[./][^./]+$/);
  item.label = item.name.slice(cut + 1);
  item.about = cut > 0 ? item.name.slice(0, cut) : item.kind;
  item.letters = Math.max(item.label.length, item.about.length * 0.9 + (item.status ? 11 : 0));
}
const byId = new Map([...groups, ...nodes].map((item) => [item.id, item]));

// `view` is "all", "groups", a group's id for its members, or a node's id for its lineage.
// The state lives in the history, so that Back works and a reload keeps it.
const firstView = data.opensOnGroups ? "groups" : "all";
let state, layout, boxes, lines;

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS($("canvas").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) if (value) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Nearest first.
function reachable(start, direction) {
  const seen = new Set(start[direction]);
  for (const item of seen) item[direction].forEach((next) => seen.add(next));
  seen.delete(start);
  return seen;
}

function shown() {
  const subject = byId.get(state.view);
  if (!subject) return state.view === "groups" ? groups : nodes;
  if (subject.members) return [...new Set(subject.members.flatMap((node) => [node, ...node.parents, ...node.children]))];
  return [...new Set([subject, ...reachable(subject, "parents"), ...reachable(subject, "children")])];
}

function draw() {
  const subject = byId.get(state.view);
  layout = layOut(shown());
  lines = layout.edges.map((route) => ({
    from: route[0].node,
    to: route.at(-1).node,
    path: shape("path", { class: "edge", d: pathOf(route) }),
  }));
  boxes = new Map();
  for (const [item, slot] of layout.slots) boxes.set(item, box(item, slot, subject?.members && item.group !== subject));
  const content = document.createDocumentFragment();
  for (const { x, wave } of layout.columns) content.append(shape("text", { class: "wave", x, y: 10 }, `WAVE ${wave}`));
  for (const { path } of lines) content.append(path);
  for (const made of boxes.values()) content.append(made);
  $("world").replaceChildren(content);

  const tab = (view, label) => element("button", { ariaCurrent: view === state.view ? "page" : null, onclick: () => go(view) }, label);
  const tabs = [tab("all", `All ${data.noun}s`)];
  if (data.hasGroups) tabs.unshift(tab("groups", data.groupNoun === "layer" ? "Layers" : "Pipelines"));
  if (subject) tabs.push(tab(subject.id, subject.members ? subject.name : `Lineage of ${subject.name}`));
  $("views").replaceChildren(...(tabs.length > 1 ? tabs : []));
  const statuses = WORST_FIRST.map((status) => [nodes.filter((node) => node.status === status).length, status]);
  $("summary").textContent = [
    counted(boxes.size, state.view === "groups" ? data.groupNoun : data.noun),
    counted(layout.columns.length, "wave"),
    ...statuses.filter(([count]) => count).map((words) => words.join(" ")),
  ].join(" · ");
}

function box(item, { x, y, width }, outside) {
  const room = Math.ceil((width - 2 * BOX.padding) / BOX.letter);
  const clipped = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);
  const about = [item.about, item.status].filter(Boolean).join(" · ");
  return shape(
    "g",
    {
      class: outside ? "node outside" : "node",
      transform: `translate(${x} ${y - BOX.height / 2})`,
      tabindex: "0",
      role: "button",
      "aria-label": item.name,
      "data-id": item.id,
      "data-status": item.status,
    },
    shape("title", {}, item.name),
    shape("rect", { width, height: BOX.height }),
    shape("text", { class: "name", x: BOX.padding, y: 17 }, clipped(item.label, room)),
    shape("text", { class: "about", x: BOX.padding, y: 32 }, clipped(about, Math.ceil(room * 1.15))),
  );
}

function highlight() {
  const chosen = byId.get(state.chosen);
  const [up, down] = ["parents", "children"].map((way) => (chosen ? reachable(chosen, way) : new Set()));
  $("world").classList.toggle("has-choice", boxes.has(chosen));
  for (const [item, { classList }] of boxes) {
    classList.toggle("chosen", item === chosen);
    classList.toggle("up", up.has(item));
    classList.toggle("down", down.has(item));
  }
  for (const { from, to, path } of lines) {
    path.classList.toggle("up", up.has(from) && (to === chosen || up.has(to)));
    path.classList.toggle("down", down.has(to) && (from === chosen || down.has(from)));
  }
  $("details").hidden = !chosen;
  if (chosen) $("details").replaceChildren(...details(chosen, up, down));
}

function details(item, up, down) {
  const heading = (text, className = "") => element("h3", { className }, text);
  const relatives = (title, className, all, direct) => [
    heading(all.size ? `${title}: ${direct.length} direct, ${all.size.toLocaleString("en")} in all` : `${title}: none`, className),
    element("div", { id: `${className}stream` }, ...links([...all], (other) => !direct.includes(other))),
  ];
  const open = item.members ? `Open its ${data.noun}s` : "Show only its lineage";
  const facts = [item.status, item.kind, `wave ${item.wave}`, data.hasGroups && item.group && `${data.groupNoun} ${item.group.name}`];
  return [
    element("h2", {}, item.name),
    element("p", {}, facts.filter(Boolean).join(" · ")),
    ...(item.tags?.length ? [element("p", {}, `Tags: ${item.tags.join(", ")}`)] : []),
    ...(item.note ? [element("pre", {}, item.note)] : []),
    element(
      "div",
      { className: "buttons" },
      element("button", { id: "open", onclick: () => go(item.id, item.members ? null : item.id) }, open),
      element("button", { onclick: () => choose(null) }, "Close"),
    ),
    ...(item.places ?? []).flatMap(([place, source], index) => [
      heading(index ? "Used at" : "Defined at"),
      element("div", { className: "item" }, place),
      element("pre", {}, source),
    ]),
    ...(item.files?.length ? [heading("Logic")] : []),
    ...(item.files ?? []).map((file) => element("div", { className: "item" }, file)),
    ...relatives("Upstream", "up", up, item.parents),
    ...relatives("Downstream", "down", down, item.children),
    ...(item.external?.length ? [heading("External sources")] : []),
    ...(item.external ?? []).map((name) => element("div", { className: "item" }, name)),
  ];
}

function links(items, isIndirect = () => false) {
  const link = (item) => element("button", { className: isIndirect(item) ? "item indirect" : "item", onclick: () => reveal(item) }, item.name);
  const more = items.length > MAX_LISTED ? [element("p", {}, `and ${(items.length - MAX_LISTED).toLocaleString("en")} more`)] : [];
  return [...items.slice(0, MAX_LISTED).map(link), ...more];
}

function show(next) {
  state = { view: firstView, query: "", ...next };
  $("search").value = state.query;
  draw();
  highlight();
  if (state.camera) look(state.camera);
  else fit(READABLE_SCALE);
  search();
}

function go(view, chosen = null) {
  save();
  history.pushState(null, "");
  show({ view, chosen });
  if (chosen) bringIntoSight(byId.get(chosen));
  save();
}

function save() {
  history.replaceState(state, "");
}

function choose(item) {
  state.chosen = item?.id;
  highlight();
  if (state.camera.isWhole) fit(); // the panel changes the room
  if (item) bringIntoSight(item);
  save();
}

function reveal(item) {
  $("search").value = "";
  $("search").blur();
  search();
  if (boxes.has(item)) choose(item);
  else go(item.members ? "groups" : item.id, item.id);
}

function search() {
  state.query = $("search").value;
  const words = state.query.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (item) => words.every((word) => [item.name, ...(item.tags ?? [])].join(" ").toLowerCase().includes(word));
  const found = words.length ? [...(data.hasGroups ? groups : []), ...nodes].filter(fits) : [];
  found.sort((a, b) => a.name.length - b.name.length);
  const matches = new Set(found);
  for (const [item, { classList }] of boxes) classList.toggle("match", matches.has(item));
  $("matches").hidden = !words.length;
  $("matches").replaceChildren(...(found.length ? links(found) : [element("p", {}, "Nothing matches.")]));
}

function look(camera) {
  state.camera = camera;
  $("world").setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.scale})`);
}

// What would be too small to read is shown from its top left corner instead.
function fit(least = 0) {
  const { width, height } = $("stage").getBoundingClientRect();
  const across = Math.min(1.15, (width - 40) / layout.width);
  const whole = Math.min(across, (height - 40) / layout.height);
  const scale = whole >= least ? whole : Math.max(least, Math.min(1, across));
  const middle = (room, size) => Math.max(20, (room - size * scale) / 2);
  look({ scale, x: middle(width, layout.width), y: middle(height, layout.height), isWhole: whole >= READABLE_SCALE });
}

function bringIntoSight(item) {
  const { width, height } = $("stage").getBoundingClientRect();
  const [slot, camera] = [layout.slots.get(item), state.camera];
  const [x, y] = [camera.x + slot.x * camera.scale, camera.y + slot.y * camera.scale];
  const inSight = x >= 0 && x + slot.width * camera.scale <= width && y >= 20 && y <= height - 20;
  if (inSight && camera.scale >= READABLE_SCALE / 2) return;
  const scale = Math.max(camera.scale, READABLE_SCALE);
  const middle = layout.width * scale < width ? layout.width / 2 : slot.x + slot.width / 2;
  look({ scale, x: width / 2 - middle * scale, y: height / 2 - slot.y * scale });
}

function zoom(factor, pointer) {
  const frame = $("stage").getBoundingClientRect();
  const [px, py] = pointer ? [pointer.clientX - frame.x, pointer.clientY - frame.y] : [frame.width / 2, frame.height / 2];
  const { x, y, scale } = state.camera;
  const by = Math.min(3, Math.max(Math.min(scale, 0.02), scale * factor)) / scale;
  look({ scale: scale * by, x: px - (px - x) * by, y: py - (py - y) * by });
}

const itemAt = (event) => byId.get(event.target.closest?.(".node")?.dataset.id);
let drag = null;
let wasDragged = false;
$("canvas").onpointerdown = (event) => {
  if (event.button === 0) drag = { x: event.clientX, y: event.clientY, from: state.camera };
};
onpointermove = (event) => {
  if (!drag) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  drag.moved ||= Math.hypot(dx, dy) > 4;
  if (drag.moved) look({ scale: drag.from.scale, x: drag.from.x + dx, y: drag.from.y + dy });
};
onpointerup = onpointercancel = () => {
  wasDragged = drag?.moved;
  drag = null;
};
// The first click may move the boxes, so a double click opens what that one chose.
$("canvas").onclick = (event) => {
  if (wasDragged) return;
  if (event.detail < 2) choose(itemAt(event));
  else if (state.chosen) $("open").click();
};
$("canvas").onwheel = (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), event);
};
$("in").onclick = () => zoom(1.4);
$("out").onclick = () => zoom(1 / 1.4);
$("fit").onclick = () => fit();
$("search").oninput = search;
onkeydown = (event) => {
  const typing = event.target === $("search");
  if (event.key === "Enter" && typing) $("matches").querySelector("button")?.click();
  else if (event.key === "Enter" && itemAt(event)) choose(itemAt(event));
  else if (event.key === "Escape" && !typing) choose(null);
  else if (event.key === "/" && !typing) {
    event.preventDefault();
    $("search").focus();
  }
};
onpopstate = (event) => show(event.state);

show(history.state);
if (data.refresh) {
  setInterval(() => {
    if (drag || (document.activeElement === $("search") && state.query)) return;
    save();
    location.reload();
  }, 2000);
}
