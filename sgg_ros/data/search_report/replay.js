// One episode from above, at any time.

const SIDE_PX = 900;
const VIEW_M = 3;

// Poses [time, x, y, yaw], from their differences in whole `units`.
function routeOf(moves, units) {
  const route = [];
  let sums = [0, 0, 0, 0];
  for (let at = 0; at < moves.length; at += 4) {
    sums = sums.map((sum, part) => sum + moves[at + part]);
    route.push(sums.map((sum, part) => sum * units[part]));
  }
  return route;
}

// The route so far, which ends between two frames.
function routeUntil(route, time) {
  const next = route.findIndex((pose) => pose[0] > time);
  if (next < 1) return route;
  const [from, to] = [route[next - 1], route[next]];
  const change = to.map((value, part) => value - from[part]);
  change[3] = Math.atan2(Math.sin(change[3]), Math.cos(change[3]));
  const share = (time - from[0]) / change[0];
  return [...route.slice(0, next), from.map((value, part) => value + share * change[part])];
}

function drawEpisode(canvas, trial, mapImage, route, report, color, fovDeg) {
  const [[left, bottom], [width, height]] = [trial.map.origin_m, trial.map.size_m];
  const scale = SIDE_PX / Math.max(width, height);
  [canvas.width, canvas.height] = [width * scale, height * scale];
  const pen = canvas.getContext("2d");
  const stroke = (style, widthPx, trace) => {
    pen.beginPath();
    trace();
    Object.assign(pen, { strokeStyle: style, lineWidth: widthPx / scale, lineJoin: "round" });
    pen.stroke();
  };
  const circle = (x, y, radiusPx) => pen.arc(x, y, radiusPx / scale, 0, 2 * Math.PI);

  // From here on, in metres in the map frame.
  pen.setTransform(scale, 0, 0, -scale, -left * scale, (bottom + height) * scale);
  pen.imageSmoothingEnabled = false;
  if (mapImage.complete) pen.drawImage(mapImage, left, bottom, width, height);
  for (const [, x, y, w, h] of trial.things) stroke("#b8a98f", 1.5, () => pen.rect(x - w / 2, y - h / 2, w, h));

  const [, x, y, yaw] = route.at(-1);
  const half = (fovDeg * Math.PI) / 360;
  pen.fillStyle = color + "30";
  stroke(color, 1, () => (pen.arc(x, y, VIEW_M, yaw - half, yaw + half), pen.lineTo(x, y), pen.closePath()));
  pen.fill();
  stroke(color, 4, () => route.forEach((pose) => pen.lineTo(pose[1], pose[2])));
  stroke(color, 3, () => circle(route[0][1], route[0][2], 7));
  stroke(color, 12, () => circle(x, y, 6));
  for (const [, x, y] of trial.instances) stroke("#0a3", 6, () => circle(x, y, 20));
  for (const slope of report ? [1, -1] : []) {
    const arm = 11 / scale;
    stroke("#000", 5, () => [-arm, arm].forEach((step) => pen.lineTo(report[0] + step, report[1] + slope * step)));
  }

  pen.resetTransform();
  Object.assign(pen, { font: "17px system-ui, sans-serif", textAlign: "center", fillStyle: "#7a6a4d" });
  for (const [label, x, y, w, h] of trial.things) {
    const fits = pen.measureText(label).width < 1.5 * w * scale && h * scale > 17;
    if (fits) pen.fillText(label, (x - left) * scale, (bottom + height - y) * scale + 5);
  }
}
