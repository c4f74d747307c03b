// The report's page. Users' words only ever become text nodes.

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const COLORS = ["#0072b2", "#d55e00", "#8e44ad", "#b58900", "#cc5c9b", "#2aa1b8", "#555555", "#8c564b"];
const colorOf = (planner) => COLORS[planner % COLORS.length];
let panels = [];
let playing = 0;

function add(parent, tag, text = "", color = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  child.style.color = color;
  return child;
}

function verdict({ outcome, correct, elapsed_s }) {
  const right = { found: "found", not_found: "rightly not found" };
  const wrong = { found: "false report", not_found: "wrongly not found", timeout: "out of time", failed: "failed" };
  return `${(correct ? right : wrong)[outcome]} after ${elapsed_s.toFixed(0)} s`;
}

function showTrial() {
  const trial = data.trials[element("trial").selectedIndex];
  const mapImage = Object.assign(new Image(), { onload: showTime });
  mapImage.src = "data:image/png;base64," + trial.map.png;
  element("panels").replaceChildren();
  panels = trial.episodes.flatMap((episode, planner) => {
    if (!episode) return [];
    const [figure, color] = [add(element("panels"), "figure"), colorOf(planner)];
    const caption = add(figure, "figcaption");
    add(caption, "b", data.planners[planner], color);
    caption.append(`: ${verdict(episode)}`);
    const [canvas, reason] = [add(figure, "canvas"), add(figure, "p")];
    return { trial, mapImage, episode, color, canvas, reason, route: routeOf(episode.moves, data.routeUnits) };
  });
  element("time").max = Math.max(...panels.map(({ episode }) => episode.elapsed_s));
  element("time").value = element("time").max;
  play(false);
  showTime();
}

function showTime() {
  const time = element("time").valueAsNumber;
  const fovDeg = data.run.settings.robot.camera_fov_deg;
  element("clock").textContent = `${time.toFixed(1)} s`;
  for (const { trial, mapImage, episode, color, canvas, reason, route } of panels) {
    const report = time > episode.elapsed_s - 0.01 && episode.position;
    drawEpisode(canvas, trial, mapImage, routeUntil(route, time), report, color, fovDeg);
    reason.textContent = data.reasons[episode.reasons.findLast(([from]) => from <= time)?.[1]] ?? "";
  }
}

function play(on) {
  const slider = element("time");
  const atEnd = () => slider.valueAsNumber > slider.max - 0.01;
  cancelAnimationFrame(playing);
  playing = 0;
  element("play").textContent = on ? "Pause" : "Play";
  if (!on) return;
  if (atEnd()) slider.value = 0;
  let before;
  playing = requestAnimationFrame(function advance(now) {
    slider.valueAsNumber += (element("speed").value * (now - (before ?? now))) / 1000;
    before = now;
    showTime();
    if (atEnd()) play(false);
    else playing = requestAnimationFrame(advance);
  });
}

const { suite, worlds, perception } = data.run;
const where = worlds.length ? ` in ${worlds.map(({ name }) => name).join(", ")}` : "";
element("about").textContent = `${data.trials.length} trials of the suite ${suite.name}${where}; perception: ${perception}`;
element("run").textContent = JSON.stringify(data.run, null, 2);
data.table.forEach((cells, index) => {
  const row = add(element("scores"), "tr");
  cells.forEach((cell, column) => (index ? add(row, "td", cell) : add(row, "th", cell, colorOf(column - 1))));
});
data.planners.forEach((name, planner) => add(element("legend"), "b", `\u2501 ${name}`, colorOf(planner)));
const episodesOf = (_, planner) => data.trials.flatMap((trial) => trial.episodes[planner] ?? []);
drawCurves(element("curves"), data.planners.map(episodesOf), colorOf);
for (const { seed, target, world, episodes } of data.trials) {
  const failed = data.planners.filter((_, planner) => episodes[planner]?.correct === false);
  add(element("trial"), "option", `${seed}: ${target} in ${world}${failed.length ? `; failed: ${failed.join(", ")}` : ""}`);
}
element("trial").onchange = showTrial;
element("time").oninput = showTime;
element("play").onclick = () => play(!playing);
showTrial();
