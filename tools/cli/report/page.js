// The report's behaviour. The shader's strings reach the page only as text nodes.
// The two listings hold only the rows that are in sight, so their length costs nothing.
"use strict";

const ROW_HEIGHT = 18; // as in page.css
const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("data").textContent); // one shader, or a profile with `rows`

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function row(className, cells, text) {
  const nodes = cells.map((cell) => (cell instanceof Node ? cell : element("i", "", cell || "")));
  return element("div", `row ${className}`, ...nodes, element("span", "", text));
}

const percent = (part, whole, digits = 0) => (whole ? `${((100 * part) / whole).toFixed(digits)}%` : "");
const whole = (number) => Math.round(number).toLocaleString("en");
const brief = (number) => number.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

function shareCell(tag, part, total) {
  const node = element(tag, "share", part ? percent(part, total, 1) : "");
  node.style.setProperty("--share", percent(part, total, 1) || "0%");
  return node;
}

// ---- The program in view, and what each of its lines became ----

const MOST_LINES = 1 << 20;
let data, instructions, blocks, files, blockAt, lines, totalCycles, highest, shown;

const keyOf = (place) => (place.line ? `${place.file}:${place.line}` : undefined);
const placeName = (place) => (place.line ? `${files[place.file].shortName}:${place.line}` : "no line");

// As many of its last parts as tell it from the others.
function shortName(name, names) {
  const parts = name.split("/");
  for (let count = 1; count < parts.length; count++) {
    const ending = `/${parts.slice(-count).join("/")}`;
    if (!names.some((other) => other !== name && `/${other}`.endsWith(ending))) return ending.slice(1);
  }
  return name;
}

function namedFiles(program) {
  const names = program.files.map((file) => file.name);
  return program.files.map((file) => ({ ...file, shortName: shortName(file.name, names) }));
}

function costOf(indices) {
  const cost = { cycles: 0, issue: 0, stall: 0, runs: 0, stalls: {} };
  const counts = { lanes: 0, lane_slots: 0, cache_lines: 0, least_lines: 0, needless_lines: 0, bank_conflicts: 0 };
  for (const { cycles, issue_cycles, stall_cycles, measured } of indices.map((index) => instructions[index])) {
    cost.cycles += cycles;
    cost.issue += issue_cycles;
    cost.stall += stall_cycles;
    if (!measured) continue;
    cost.runs = Math.max(cost.runs, measured.executions / data.waves);
    for (const key in counts) counts[key] += measured[key];
    for (const [cause, lost] of Object.entries(measured.stalls)) cost.stalls[cause] = (cost.stalls[cause] ?? 0) + lost;
  }
  return { ...cost, ...counts };
}

function costCells(cost) {
  const measured = [cost.runs && brief(cost.runs), percent(cost.lanes, cost.lane_slots)];
  return [shareCell("i", cost.cycles, totalCycles), ...(data.waves ? measured : [cost.issue, cost.stall])];
}

// An instruction's place, and what is wrong with a row's accesses, stay in sight at the right edge.
function withEdge(node, cost, place = "") {
  const faults = [cost.bank_conflicts && "bank conflicts", cost.needless_lines && "uncoalesced"].filter(Boolean);
  node.append(element("div", "edge", place && element("span", "place", place),
                      faults.length ? element("b", "fault", faults.join(", ")) : ""));
  return node;
}

function describeCost(cost) {
  const stalls = Object.entries(cost.stalls).sort((a, b) => b[1] - a[1]).slice(0, 3);
  return [
    `${percent(cost.cycles, totalCycles, 1)} of the modelled cycles`,
    stalls.length && `stalls: ${stalls.map(([cause, lost]) => `${cause} ${brief(lost)}`).join(", ")}`,
    cost.cache_lines && `${whole(cost.cache_lines)} cache lines where ${whole(cost.least_lines)} could do`,
    cost.bank_conflicts && `${whole(cost.bank_conflicts)} cycles of bank conflicts`,
  ].filter(Boolean).join("; ");
}

function callChain(number) {
  const call = data.calls[number - 1];
  return call ? `, in ${call.name ?? "(unnamed)"} from ${placeName(call)}${callChain(call.parent)}` : "";
}

function indexProgram(program) {
  data = program;
  ({ instructions, blocks } = data);
  files = namedFiles(data).map(({ name, shortName, lines }) => {
    const text = page.texts?.[lines] ?? lines;
    return { name, shortName, text, count: text.length, cycles: 0 };
  });
  blockAt = new Map(blocks.map((block) => [block.first, block]));
  totalCycles = instructions.reduce((sum, it) => sum + it.cycles, 0);
  highest = instructions.reduce((most, it) => Math.max(most, it.vgprs, it.sgprs), 0);
  lines = new Map();
  instructions.forEach((it, index) => {
    if (!it.line) return;
    if (!lines.has(keyOf(it))) lines.set(keyOf(it), []);
    lines.get(keyOf(it)).push(index);
    files[it.file].count = Math.min(Math.max(files[it.file].count, it.line), MOST_LINES);
    files[it.file].cycles += it.cycles;
  });
  shown = { file: 0, key: undefined, instruction: -1 };
}

// ---- The listings ----

function listing(box, count, makeRow, choose) {
  const spacer = element("div", "");
  function draw() {
    spacer.style.height = `${count() * ROW_HEIGHT}px`;
    const first = Math.floor(box.scrollTop / ROW_HEIGHT);
    const end = Math.min(count(), first + Math.ceil(box.clientHeight / ROW_HEIGHT) + 1);
    const rows = [];
    for (let index = first; index < end; index++) {
      const node = makeRow(index);
      node.style.top = `${index * ROW_HEIGHT}px`;
      node.onclick = () => getSelection().isCollapsed && choose(index); // dragging selects text
      rows.push(node);
    }
    spacer.replaceChildren(...rows);
  }
  function reveal(index) {
    draw();
    const top = index * ROW_HEIGHT;
    if (top < box.scrollTop || top + 2 * ROW_HEIGHT > box.scrollTop + box.clientHeight)
      box.scrollTop = top - box.clientHeight / 3;
  }
  box.append(spacer);
  box.addEventListener("scroll", draw);
  return { draw, reveal };
}

function sourceRow(index) {
  const key = keyOf({ file: shown.file, line: index + 1 });
  const className = key === shown.key ? "chosen" : lines.has(key) ? "" : "idle";
  const cost = costOf(lines.get(key) ?? []);
  return withEdge(row(className, [index + 1, ...costCells(cost)], files[shown.file].text[index] ?? ""), cost);
}

const assemblyLine = (className, [label, vgprs, ...costs], text) =>
  row(className, [label, ...(highest ? [vgprs] : []), ...costs], text);

function assemblyRow(index) {
  const it = instructions[index];
  const mark = index === shown.instruction ? "chosen" : it.line && keyOf(it) === shown.key ? "related" : "";
  const cost = costOf([index]);
  const cells = [blockAt.get(index)?.label, it.vgprs, ...costCells(cost)];
  const place = it.line ? placeName(it) : `0x${it.offset.toString(16)}`;
  const className = `${mark} ${blockAt.has(index) ? "starts-block" : ""} ${it.cycles ? "" : "idle"}`;
  return withEdge(assemblyLine(className, cells, it.text), cost, place);
}

const source = listing(byId("source"), () => files[shown.file]?.count ?? 0, sourceRow, (index) =>
  choosePlace({ file: shown.file, line: index + 1 }));
const assembly = listing(byId("assembly"), () => instructions.length, assemblyRow, chooseInstruction);

function redraw() {
  byId("file").value = shown.file;
  const file = files[shown.file];
  byId("path").textContent = !file || file.name === file.shortName ? "" : file.name;
  source.draw();
  assembly.draw();
  drawPlot();
}

function choose(place, index) {
  show("code");
  shown.key = keyOf(place);
  shown.instruction = index;
  if (place.line) {
    shown.file = place.file;
    source.reveal(place.line - 1);
  }
  if (index >= 0) assembly.reveal(index);
  const status = place.line ? [`${placeName(place)}: ${describeCost(costOf(lines.get(shown.key) ?? []))}`] : [];
  const it = instructions[index];
  if (it) status.push(`${it.text.split(" ")[0]}${callChain(it.call)}: ${describeCost(costOf([index]))}`);
  byId("status").textContent = status.join("\n");
  redraw();
}

function chooseInstruction(index) {
  choose(instructions[index], index);
}

// Choosing a line again goes on to its next run of instructions.
function choosePlace(place) {
  const indices = lines.get(keyOf(place)) ?? [-1];
  const after = keyOf(place) === shown.key ? shown.instruction : -1;
  choose(place, indices.find((index, i) => index > after && indices[i - 1] !== index - 1) ?? indices[0]);
}

function chooseFinding(finding) {
  if ("instruction" in finding) choose(finding.line ? finding : instructions[finding.instruction], finding.instruction);
  else choosePlace(finding);
}

function findNext(text) {
  for (let step = 1; step <= instructions.length; step++) {
    const index = (shown.instruction + step) % instructions.length;
    if (instructions[index].text.includes(text) || blockAt.get(index)?.label === text) return chooseInstruction(index);
  }
  byId("status").textContent = "Not found";
}

// ---- The plot ----

// The instructions under a column of pixels.
function columnOf(x, width) {
  const first = Math.min(Math.floor((x * instructions.length) / width), instructions.length - 1);
  return [first, Math.max(first + 1, Math.floor(((x + 1) * instructions.length) / width))];
}

function busiest([first, end], bank) {
  let best = first;
  for (let index = first; index < Math.min(end, instructions.length); index++)
    if (instructions[index][bank] > instructions[best][bank]) best = index;
  return best;
}

function drawPlot() {
  const canvas = byId("plot");
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const colour = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);
  pen.scale(devicePixelRatio, devicePixelRatio);

  const step = width / instructions.length;
  pen.fillStyle = colour("chosen");
  for (const index of lines.get(shown.key) ?? []) pen.fillRect(index * step, 0, Math.max(step, 1), height);
  const dearest = instructions[busiest([0, instructions.length], "cycles")].cycles;
  pen.fillStyle = colour("heat");
  for (let x = 0; x < width; x++)
    pen.fillRect(x, height, 1, (-(height - 4) * instructions[busiest(columnOf(x, width), "cycles")].cycles) / dearest);
  for (const bank of highest ? ["sgprs", "vgprs"] : []) {
    pen.strokeStyle = colour(bank);
    pen.lineWidth = 1.5;
    pen.beginPath();
    for (let x = 0; x < width; x++)
      pen.lineTo(x, height - 2 - ((height - 6) * instructions[busiest(columnOf(x, width), bank)][bank]) / highest);
    pen.stroke();
  }
  pen.fillStyle = colour("ink");
  if (shown.instruction >= 0) pen.fillRect((shown.instruction + 0.5) * step, 0, 1, height);
}

// ---- The other views ----

const withShortName = ({ text, line }, file) => text.replace(`${file.name}:${line}`, () => `${file.shortName}:${line}`);

function buildFindings(view) {
  for (const finding of data.findings) {
    const leads = finding.line || "instruction" in finding;
    const text = finding.line ? withShortName(finding, files[finding.file]) : finding.text;
    const node = element(text.startsWith(" ") ? "div" : "h2", leads ? "link" : "", text);
    if (leads) node.onclick = () => chooseFinding(finding);
    view.append(node);
  }
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Every edge but to the next block, each in the innermost lane that is free along its whole length.
function jumpsInLanes() {
  const MOST_LANES = 24;
  const jumps = blocks.flatMap((block, from) =>
    block.successors.filter((to) => to !== from + 1).map((to) => ({ from, to, span: Math.abs(to - from) })));
  const used = new Uint32Array(blocks.length); // a bit for each lane
  for (const jump of jumps.sort((a, b) => a.span - b.span)) {
    const passed = used.subarray(Math.min(jump.from, jump.to), Math.max(jump.from, jump.to) + 1);
    const taken = passed.reduce((all, lanes) => all | lanes, 0);
    jump.lane = Math.min(31 - Math.clz32(~taken & (taken + 1)), MOST_LANES);
    passed.forEach((lanes, i) => (passed[i] = lanes | (1 << jump.lane)));
  }
  return jumps;
}

// The blocks stand in the order of the code, and are indented by their loops.
function buildFlow(view) {
  const [PITCH, HEIGHT, LANE, INDENT, WIDTH] = [40, 24, 12, 20, 760];
  const jumps = jumpsInLanes();
  const margin = LANE * (2 + jumps.reduce((most, jump) => Math.max(most, jump.lane), 0));
  const left = (index) => margin + INDENT * Math.min(blocks[index].loop_depth, 10);
  const graph = shape("svg", { width: margin + WIDTH + 1, height: PITCH * blocks.length });
  blocks.forEach((block, index) => {
    const [x, y] = [left(index), index * PITCH + 1];
    const code = instructions.slice(block.first, block.first + block.count);
    const share = percent(code.reduce((sum, it) => sum + it.cycles, 0), totalCycles, 1);
    const placed = code.find((it) => it.line);
    const origin = placed ? `, from ${placeName(placed)}` : "";
    const text = `${block.label ?? "block"}: ${block.count} instructions, ${share} of the cycles${origin}`;
    const box = shape("g", {}, shape("rect", { x, y, width: margin + WIDTH - x, height: HEIGHT, rx: 3 }),
                      shape("text", { x: x + 8, y: y + 16 }, text));
    box.onclick = () => chooseInstruction(block.first);
    graph.append(box);
    if (block.successors.includes(index + 1))
      graph.append(shape("path", { d: `M${margin + WIDTH / 2} ${y + HEIGHT}v${PITCH - HEIGHT}m-4 -5l4 5l4 -5` }));
  });
  for (const { from, to, lane } of jumps) {
    const x = margin - LANE * (lane + 1);
    const d = `M${left(from)} ${from * PITCH + 19}H${x}V${to * PITCH + 8}H${left(to)}m-5 -4l5 4l-5 4`;
    graph.append(shape("path", { d, class: to <= from ? "back" : "" }));
  }
  view.append(graph);
}

function buildTargets(view) {
  const heads = data.targets.map((target) => element("th", "", `${target.name}\n${target.family}`));
  const table = element("table", "", element("tr", "", element("th", ""), ...heads));
  for (const [key, label] of Object.entries(data.labels)) {
    const cells = data.targets.map((target) =>
      element("td", target.name === data.target ? "chosen" : "", target.statistics?.[key] ?? "-"));
    table.append(element("tr", "", element("th", "", label), ...cells));
  }
  const refusals = data.targets.filter((target) => target.error);
  view.append(table, ...refusals.map((target) => element("p", "", `${target.name}: ${target.error}`)));
}

function buildPrograms(view) {
  const total = page.rows.reduce((sum, it) => sum + it.cycles, 0);
  const heads = ["program", "compiler", "share", "modelled cycles", "waves", "instructions", "VGPRs", "waves/SIMD",
                 "hottest place"];
  const table = element("table", "", element("tr", "", ...heads.map((head) => element("th", "", head))));
  for (const { name, compiler, cycles, waves, executions, statistics, hottest, program } of page.rows) {
    const figures = [cycles, waves, executions, statistics.vgprs, statistics.waves_per_simd].map(whole);
    const place = program && hottest.line ? withShortName(hottest, namedFiles(program)[hottest.file]) : hottest.text;
    const cells = [name, compiler, ...figures, place].map((text) => element("td", "", text));
    cells.splice(2, 0, shareCell("td", cycles, total));
    const node = element("tr", program ? "link" : "", ...cells);
    if (program) node.onclick = () => load(program);
    table.append(node);
  }
  const omitted = page.rows.filter((it) => !it.program).length;
  const note = omitted ? ` The code of the last ${omitted} is left out: \`wavesmith report --pipeline NAME\` shows it.` : "";
  view.append(element("p", "", `${whole(total)} modelled cycles in all. Click a program for its hottest line.${note}`));
  view.append(table);
}

const builders = { programs: buildPrograms, findings: buildFindings, flow: buildFlow, targets: buildTargets };

function show(name) {
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-pressed", button.dataset.view === name);
    byId(button.dataset.view).hidden = button.dataset.view !== name;
  }
  const isOverview = name === "programs";
  document.title = byId("title").textContent = isOverview ? page.title : data.title;
  byId("summary").textContent = isOverview ? `${page.rows.length} programs` : `${instructions.length} instructions, ` +
    `${data.statistics.vgprs} VGPRs, ${data.statistics.waves_per_simd} of ${data.occupancy.most_waves} waves per SIMD`;
  if (name === "code") redraw();
  else if (!byId(name).firstChild) builders[name](byId(name));
}

// Opens a program at its hottest line.
function load(program) {
  indexProgram(program);
  for (const view of ["findings", "flow"]) byId(view).replaceChildren();
  byId("live").hidden = !highest;
  byId("scale").textContent = highest;
  const choices = files.map((file, index) => ({ ...file, index })).sort((a, b) => b.cycles - a.cycles);
  byId("file").replaceChildren(...choices.map((file) =>
    new Option(`${file.shortName} (${percent(file.cycles, totalCycles)})`, file.index)));
  byId("code").classList.toggle("no-source", !lines.size);
  byId("caveat").textContent = [!lines.size && data.findings[0].text, data.caveat].filter(Boolean).join(" ");
  const costs = ["share", ...(data.waves ? ["runs", "lanes"] : ["issue", "stall"])];
  byId("source-heading").replaceChildren(row("heading", ["line", ...costs], "source"));
  byId("assembly-heading").replaceChildren(assemblyLine("heading", ["label", "VGPRs", ...costs], "instruction"));
  const own = lines.get(keyOf(data.hottest));
  if (own) chooseInstruction(own.reduce((a, b) => (instructions[b].cycles > instructions[a].cycles ? b : a)));
  else chooseFinding(data.hottest);
}

// ---- Start ----

byId("file").onchange = (event) => {
  shown.file = Number(event.target.value);
  source.reveal(0);
  redraw();
};
byId("search").onkeydown = (event) => event.key === "Enter" && findNext(event.target.value);
byId("plot").onclick = (event) =>
  chooseInstruction(busiest(columnOf(event.offsetX, event.target.clientWidth), "cycles"));
for (const button of document.querySelectorAll("nav button")) button.onclick = () => show(button.dataset.view);
document.querySelector("[data-view=programs]").hidden = !page.rows;
document.querySelector("[data-view=targets]").hidden = !page.targets;
addEventListener("resize", () => byId("code").hidden || redraw());
load(page.rows ? page.rows[0].program : page);
if (page.rows?.length > 1) show("programs");
