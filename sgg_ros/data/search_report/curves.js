// The share of each planner's episodes that have succeeded by each time.

// Corners [time, share] of the steps, up to `end`.
function successCurve(episodes, end) {
  const times = episodes.filter((episode) => episode.correct).map((episode) => episode.cost_s);
  const steps = times.sort((a, b) => a - b).flatMap((time, done) => [[time, done], [time, done + 1]]);
  return [[0, 0], ...steps, [end, times.length]].map(([time, done]) => [time, done / episodes.length]);
}

function drawCurves(svg, episodesByPlanner, colorOf) {
  const add = (tag, attributes, text = "") => {
    const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    shape.textContent = text;
  };
  const latest = episodesByPlanner.flat().reduce((time, one) => Math.max(time, one.correct * one.cost_s), 1);
  const decade = 10 ** Math.floor(Math.log10(latest / 10));
  const tick = [1, 2, 5, 10].map((digit) => digit * decade).find((step) => latest / step <= 10);
  const ticks = Math.ceil(latest / tick);
  const x = (time) => 50 + (830 * time) / (ticks * tick);
  const y = (share) => 315 - 300 * share;
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    add("line", { x1: 50, x2: 880, y1: y(share), y2: y(share), stroke: "#ddd" });
    add("text", { x: 42, y: y(share) + 4, "text-anchor": "end" }, `${100 * share}%`);
  }
  for (let n = 0; n <= ticks; n++) {
    add("text", { x: x(n * tick), y: 333, "text-anchor": "middle" }, +(n * tick).toFixed(1));
  }
  add("text", { x: 465, y: 354, "text-anchor": "middle" }, "simulated seconds");
  episodesByPlanner.forEach((episodes, planner) => {
    const points = successCurve(episodes, ticks * tick).map(([time, share]) => [x(time), y(share)]);
    add("polyline", { points: points.join(" "), fill: "none", stroke: colorOf(planner), "stroke-width": 2 });
  });
}
