// The 3D view, on a 2D canvas so that it needs no GPU. `state` says what is shown, found and selected.
function makeScene(canvas, data, byId, state, select) {
  const pen = canvas.getContext("2d");
  const MAX_CAPTIONS = 150, DOT_PX = 7;
  let yaw = -0.5, pitch = 0.9, distance, target, right, up, ahead, focal, width, height;
  let placed = [], queued = false, drag = null;

  function frame(nodes, margin) {
    const bound = (pick, side) => [0, 1, 2].map((axis) =>
      nodes.map((n) => n.position[axis] + side * n.size[axis] / 2).reduce((a, b) => pick(a, b)));
    const [low, high] = nodes.length ? [bound(Math.min, -1), bound(Math.max, 1)] : [[0, 0, 0], [0, 0, 0]];
    target = low.map((value, axis) => (value + high[axis]) / 2);
    distance = margin + 1.3 * Math.hypot(...low.map((value, axis) => high[axis] - value));
    redraw();
  }

  // Pixels and pixels a metre of the point at `at` in a flat list; null behind the eye.
  function project(list, at = 0) {
    const x = list[at] - target[0], y = list[at + 1] - target[1], z = list[at + 2] - target[2];
    const depth = distance + x * ahead[0] + y * ahead[1] + z * ahead[2], scale = focal / depth;
    if (depth < 0.05) return null;
    return [width / 2 + scale * (x * right[0] + y * right[1]),
            height / 2 - scale * (x * up[0] + y * up[1] + z * up[2]), scale];
  }

  function line(from, to) {
    if (from && to) { pen.moveTo(from[0], from[1]); pen.lineTo(to[0], to[1]); }
  }

  function drawNode(node, centre) {
    const alpha = state.found && !state.found.has(node) && node !== state.selected ? 0.2 : 1;
    pen.globalAlpha = alpha;
    pen.strokeStyle = pen.fillStyle = node.ink;
    pen.lineWidth = node === state.selected ? 3 : 1;
    const side = centre ? centre[2] * Math.max(...node.size) : Infinity;
    if (side < DOT_PX) return pen.fillRect(centre[0] - 2, centre[1] - 2, 4, 4);
    const ends = [];
    for (let at = 0; at < node.wires.length; at += 3) ends.push(project(node.wires, at));
    pen.beginPath();
    for (let at = 0; at < ends.length; at += 2) line(ends[at], ends[at + 1]);
    pen.stroke();
    if (node.outlined && ends.every(Boolean)) {
      pen.beginPath();
      for (const [x, y] of ends) pen.lineTo(x, y);
      pen.globalAlpha = alpha * (node.layer === "surface" ? 0.2 : 0.07);
      pen.fill();
    }
  }

  // Earlier captions win; one that would cover another is left out.
  function drawCaptions(captions) {
    const taken = [];
    pen.font = "12px system-ui, sans-serif";
    for (const [text, x, y, ink] of captions) {
      if (taken.length >= MAX_CAPTIONS) break;
      const half = 3.5 * text.length + 4;
      if (taken.some((t) => Math.abs(t[1] - y) < 18 && Math.abs(t[0] - x) < t[2] + half)) continue;
      taken.push([x, y, half]);
      const plate = pen.measureText(text).width + 6;
      pen.fillStyle = ink;
      pen.fillRect(x - plate / 2, y - 21, plate, 16);
      pen.fillStyle = "white";
      pen.fillText(text, x - plate / 2 + 3, y - 9);
    }
  }

  function draw() {
    queued = false;
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const sy = Math.sin(yaw), cy = Math.cos(yaw), sp = Math.sin(pitch), cp = Math.cos(pitch);
    [right, up, ahead] = [[cy, sy, 0], [-sy * sp, cy * sp, cp], [-sy * cp, cy * cp, -sp]];
    focal = 1.3 * Math.min(width, height);

    const centres = new Map(), predicates = [];
    for (const node of data.nodes) {
      if (!state.shown.has(node.layer) && node !== state.selected && !state.found?.has(node)) continue;
      centres.set(node, project(node.anchor));
      drawNode(node, centres.get(node));
    }
    pen.strokeStyle = "#333";
    pen.lineWidth = 1;
    for (const [subject, predicate, object] of state.shown.has("relation") ? data.edges : []) {
      const ends = [byId.get(subject), byId.get(object)], [from, to] = ends.map((node) => centres.get(node));
      const isSelected = ends.includes(state.selected);
      // A line from everything to its room would hide the rest.
      const isMembership = predicate === "in" && ends[1].layer !== "object";
      if (!from || !to || (isMembership && !isSelected)) continue;
      pen.globalAlpha = isSelected ? 1 : state.found ? 0.08 : 0.3;
      pen.beginPath();
      line(from, to);
      pen.stroke();
      if (isSelected) predicates.push([predicate, (from[0] + to[0]) / 2, (from[1] + to[1]) / 2, "#333"]);
    }
    pen.globalAlpha = 1;
    placed = [...centres].filter(([, at]) => at && at[0] > 0 && at[0] < width && at[1] > 0 && at[1] < height);
    const rank = ([node, at]) => node === state.selected ? 1e9 : at[2] * Math.max(...node.size);
    const named = placed
      .filter(([node]) => node === state.selected || (state.found?.has(node) ?? node.layer !== "surface"))
      .sort((a, b) => rank(b) - rank(a))
      .map(([node, at]) => [node.label.slice(0, 40), at[0], at[1], node.ink]);
    drawCaptions([...named.slice(0, 1), ...predicates, ...named.slice(1)]);
  }

  function redraw() {
    if (!queued) requestAnimationFrame(draw);
    queued = true;
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.offsetX, y: event.offsetY, travel: 0 };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return;
    const dx = event.offsetX - drag.x, dy = event.offsetY - drag.y;
    drag = { x: event.offsetX, y: event.offsetY, travel: drag.travel + Math.hypot(dx, dy) };
    if (event.shiftKey || event.buttons > 1) {
      target = target.map((value, axis) => value + (dy * up[axis] - dx * right[axis]) * distance / focal);
    } else {
      yaw -= dx / 200;
      pitch = Math.max(-0.2, Math.min(Math.PI / 2, pitch + dy / 200));
    }
    redraw();
  };
  canvas.onpointerup = (event) => {
    const away = ([, at]) => Math.hypot(at[0] - event.offsetX, at[1] - event.offsetY);
    if (drag?.travel < 4) select(placed.filter((p) => away(p) < 25).sort((a, b) => away(a) - away(b))[0]?.[0]);
    drag = null;
  };
  canvas.onpointercancel = () => { drag = null; };
  canvas.onwheel = (event) => {
    event.preventDefault();
    distance = Math.max(0.2, distance * Math.exp(event.deltaY / 600));
    redraw();
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.ondblclick = () => frame(data.nodes, 1);
  addEventListener("resize", redraw);
  frame(data.nodes, 1);
  return { draw, redraw, frame };
}
