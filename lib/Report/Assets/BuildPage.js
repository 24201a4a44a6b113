"use strict";
// Text from the profile reaches the page only as text nodes and attribute values.

const data = id => JSON.parse(document.getElementById("data-" + id)?.textContent ?? "null");
const index = data("index");
const view = document.getElementById("view");

function make(tag, attributes, ...children) {
  const isDrawn = ["svg", "g", "rect", "path", "text", "marker"].includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag)
                       : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

const isEstimate = Array.isArray;
const valueOf = count => isEstimate(count) ? count[0] : count;
const spell = count => (isEstimate(count) ? "~" : "") + valueOf(count).toLocaleString("en");
const percent = share => (100 * share).toFixed(2) + "%";
const heat = share => `hsl(${48 - 40 * share} 100% ${share > 0 ? 94 - 24 * share : 100}%)`;
const note = (...text) => make("p", {class: "note"}, ...text);
const number = text => make("td", {class: "number"}, text);
const cell = (...content) => make("td", {}, ...content);

// The first `numbers` columns are of numbers.
function table(kind, numbers, columns, rows) {
  const heads = columns.map((name, at) => make("th", {class: at < numbers ? "number" : ""}, name));
  return make("div", {class: "scroll"}, make("table", {class: kind},
    make("thead", {}, make("tr", {}, heads)), make("tbody", {}, rows)));
}

function listFunctions() {
  const mostListed = 300;
  const wanted = document.getElementById("search").value.toLowerCase().split(/\s+/);
  const ranks = [...index.functions.keys()].filter(
    rank => wanted.every(word => index.functions[rank][0].toLowerCase().includes(word)));
  const links = ranks.slice(0, mostListed).map(rank => {
    const [name, cost] = index.functions[rank];
    const link = make("a", {href: "#function-" + rank, title: name},
                      make("span", {}, percent(cost / index.total)), name);
    if (link.hash == location.hash) link.ariaCurrent = "true";
    return link;
  });
  const rest = ranks.length - links.length;
  document.getElementById("functions").replaceChildren(
    ...links, note(!ranks.length ? "No function that ran has this name."
                                 : rest ? `${spell(rest)} more; search to find them.` : ""));
}

function drawSource([fileNumber, counted, isOptimised], hottest) {
  const longestGap = 12;
  const file = data("file-" + fileNumber), rows = [];
  const row = (attributes, share, count, line, text) => rows.push(
    make("tr", attributes, number(share), number(count), number(line), cell(text)));
  let next = counted[0][0];
  for (const [line, runs, cost, ...splits] of counted) {
    if (line - next > longestGap) row({}, "", "", "…", "");
    else for (; next < line; ++next) row({}, "", "", next, file.lines[next] ?? "");
    row({"data-line": line, "data-heat": cost, class: valueOf(runs) ? "" : "cold",
         style: "background:" + heat(Math.sqrt(cost / hottest))},
        cost ? percent(cost / index.total) : "", spell(runs), line, file.lines[line] ?? "");
    for (const split of splits) row({class: "split"}, "", "", "", "    ↳ " + split);
    next = line + 1;
  }
  return [make("p", {class: file.problem ? "problem" : "note"}, file.problem || file.path,
               isOptimised ? " (optimised, so a line may have run more often)" : ""),
          table("source", 3, ["share", "count", "line", "source"], rows)];
}

function showLine(line) {
  view.querySelector(".source .chosen")?.classList.remove("chosen");
  const row = view.querySelector(`.source [data-line="${line}"]`);
  row?.classList.add("chosen");
  row?.scrollIntoView({block: "center"});
}

// Gives each block a row below all that lead to it, but for back edges.
function rowsOf(blocks, edges) {
  const targets = blocks.map(() => []), order = [], seen = new Set();
  for (const [from, to] of edges) targets[from].push(to);
  for (const root of blocks.keys())
    for (const stack = seen.has(root) ? [] : [[root, 0]]; stack.length;) {
      const top = stack.at(-1), next = targets[top[0]][top[1]++];
      seen.add(top[0]);
      if (next === undefined) order.push(stack.pop()[0]);
      else if (!seen.has(next)) stack.push([next, 0]);
    }
  const finished = new Map(order.map((block, at) => [block, at])), depth = blocks.map(() => 0);
  for (const from of order.reverse())
    for (const to of targets[from])
      if (finished.get(to) < finished.get(from)) depth[to] = Math.max(depth[to], depth[from] + 1);
  const rows = [];
  for (const block of blocks.keys()) (rows[depth[block]] ??= []).push(block);
  return rows;
}

function drawCFG({blocks, edges, size}) {
  const width = 112, height = 34, across = 134, down = 78, lane = 14;
  const rows = rowsOf(blocks, edges), places = [];
  rows.forEach((row, depth) => {
    const pull = block => {
      const above = edges.filter(([from, to]) => to == block && places[from]);
      return above.reduce((sum, [from]) => sum + places[from].x, 0) / (above.length || 1);
    };
    row.map(block => [pull(block), block]).sort(([a], [b]) => a - b).forEach(([, block], at) => {
      places[block] = {x: (at - (row.length - 1) / 2) * across, y: depth * down};
    });
  });
  const hottest = blocks.reduce((most, block) => Math.max(most, valueOf(block[3])), 1);
  let reach = rows.reduce((most, row) => Math.max(most, row.length), 0) * across / 2;
  const lines = edges.map(([from, to, runs]) => {
    const a = places[from], b = places[to], steps = Math.round((b.y - a.y) / down);
    let d = `M${a.x} ${a.y + height}L${b.x} ${b.y}`, x = (a.x + b.x) / 2, y = (a.y + height + b.y) / 2;
    // A longer edge goes round the blocks: forwards on the right, and backwards on the left.
    if (steps != 1) {
      const side = steps > 0 ? 1 : -1, start = a.x + side * width / 2, end = b.x + side * width / 2;
      const bend = side * (Math.max(side * start, side * end) + 40 + lane * Math.abs(steps));
      d = `M${start} ${a.y + height * .7}C${bend} ${a.y + height} ${bend} ${b.y} ${end} ${b.y + height * .3}`;
      x = (start + end + 6 * bend) / 8;
      reach = Math.max(reach, Math.abs(x) + 50);
    }
    return make("g", {},
      make("path", {d, class: isEstimate(runs) ? "estimated" : "", "marker-end": "url(#arrow)",
                    "stroke-width": 1 + 3 * valueOf(runs) / hottest}),
      make("text", {x, y: y + 4, class: "label"}, spell(runs)));
  });
  const nodes = blocks.map(([block, name, line, runs], at) => make("g",
    {class: "node", "data-block": block, "data-heat": valueOf(runs), transform: `translate(${places[at].x} ${places[at].y})`,
     onclick: () => showLine(line)},
    make("rect", {x: -width / 2, width, height, rx: 4, fill: heat(valueOf(runs) / hottest),
                  class: isEstimate(runs) ? "estimated" : ""}),
    make("text", {y: 14}, name.length > 19 ? "…" + name.slice(-18) : name),
    make("text", {y: 28}, spell(runs))));
  const tall = rows.length * down - 30;
  const arrow = make("marker", {id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 9, markerHeight: 8,
                                refX: 9, refY: 4, orient: "auto"},
                     make("path", {d: "M0 0L9 4L0 8z", style: "fill:#888"}));
  return [note("A block shows its name, its first line and its count. Click one to see its source.",
               blocks.length < size ? ` These are the hottest ${blocks.length} of ${size} blocks.` : ""),
          make("div", {class: "scroll"}, make("svg",
            {class: "cfg", width: 2 * reach, height: tall, viewBox: `${-reach} -6 ${2 * reach} ${tall}`},
            arrow, lines, nodes))];
}

function markPath(blocks) {
  for (const node of view.querySelectorAll(".node"))
    node.classList.toggle("chosen", blocks.includes(+node.dataset.block));
}

const drawPaths = paths => [
  note("Point at a path to mark its blocks in the drawing."),
  table("paths", 2, ["count", "share", "blocks"], paths.map(([runs, share, text, blocks]) =>
    make("tr", {tabindex: 0, onmouseenter: () => markPath(blocks), onfocus: () => markPath(blocks)},
         number(spell(runs)), number(percent(share)), cell(text))))];

const drawValues = sites => [
  table("values", 1, ["count", "where", "kind", "the most frequent"],
    sites.map(([block, line, kind, total, top]) => make("tr", {},
      number(spell(total)), cell(line ? "line " + line : block), cell(kind),
      cell(top.map(([value, runs]) => make("div", {},
        `${isEstimate(runs) ? "~" : ""}${percent(valueOf(runs) / total)} ${value}`))))))];

function drawLoops(loops) {
  const small = 16;
  return [note("How many back edges a loop took before it was left. Of 16 or more, only the remainder is known."),
    table("loops", 1, ["exits", "header", "left from", "back edges"], loops.map(([header, exit, bins]) => {
      const total = bins.reduce((sum, times) => sum + times);
      const shares = bins.flatMap((times, bin) =>
        times ? [`${bin}${bin < small ? "" : " + 16n"}: ${percent(times / total)}`] : []);
      return make("tr", {}, number(spell(total)), cell(header), cell(exit), cell(shares.join(", ")));
    }))];
}

function scrollToHottest(box) {
  const hottest = [...box.querySelectorAll("[data-heat]")].reduce(
    (best, next) => !best || +next.dataset.heat > +best.dataset.heat ? next : best, null);
  if (!hottest) return;
  const own = hottest.getBoundingClientRect(), frame = box.getBoundingClientRect();
  box.scrollTop = own.top - frame.top - frame.height / 2;
  if (box.querySelector("svg")) box.scrollLeft = own.left - frame.left - frame.width / 2;
}

function showFunction(rank) {
  const [name, cost, calls] = index.functions[rank], own = data("function-" + rank);
  const section = (title, items, draw) => items.length ? [make("h3", {}, title), ...draw(items)] : [];
  view.replaceChildren(
    make("h2", {}, name),
    note(`Calls: ${spell(calls)}. It has ${percent(cost / index.total)} of the run, or ${spell(cost)} `,
         `${index.unit}. A ~ marks an estimate.`));
  if (!own)
    return view.append(note("The page has details of hotter functions only. Write it with a larger --top."));
  const hottest = own.sources.flatMap(([, lines]) => lines).reduce((most, line) => Math.max(most, line[2]), 1);
  view.append(
    own.sources.length ? "" : note("To see the source, compile with -g."),
    ...section("Source", own.sources, files =>
      files.flatMap(file => file[1].length ? drawSource(file, hottest) : [])),
    ...section("Control-flow graph", own.blocks, () => drawCFG(own)),
    ...section("Hot paths", own.paths, drawPaths),
    ...section("Values", own.values, drawValues),
    ...section("Trip counts", own.loops, drawLoops));
  view.querySelectorAll(".scroll").forEach(scrollToHottest);
}

// `trail` is the frames that have been zoomed into. A frame is a rank, a cost and its callees.
function showFlames(roots, trail = []) {
  view.replaceChildren(make("h2", {}, "Flame graph"));
  if (!roots)
    return view.append(note("The profile has no contexts. Train with --generate=contexts or all."));
  const boxes = [], rowHeight = 21, leastShare = .001;
  let deepest = 0;
  const box = (name, cost, depth, left, share, zoomed) => {
    deepest = Math.max(deepest, depth);
    const hue = [...name].reduce((sum, letter) => (7 * sum + letter.charCodeAt(0)) % 45, 0);
    boxes.push(make("div", {
      title: `${name}: ${percent(cost / index.total)}`, onclick: () => showFlames(roots, zoomed),
      style: `left:${100 * left}%;width:${100 * share}%;top:${rowHeight * depth}px;` +
             `background:hsl(${10 + hue} 90% 74%)`}, share > .02 ? name : ""));
  };
  const nameOf = frame => index.functions[frame[0]][0];
  const [, whole, callees] = trail.at(-1) ?? [0, index.total, roots];
  const draw = (frames, above, left) => {
    for (const frame of [...frames].sort((a, b) => b[1] - a[1])) {
      if (frame[1] < leastShare * whole) break;
      box(nameOf(frame), frame[1], above.length + 1, left, frame[1] / whole, [...above, frame]);
      draw(frame[2], [...above, frame], left);
      left += frame[1] / whole;
    }
  };
  box("the whole run", index.total, 0, 0, 1, []);
  trail.forEach((frame, at) => box(nameOf(frame), frame[1], at + 1, 0, 1, trail.slice(0, at + 1)));
  draw(callees, trail, 0);
  view.append(
    note("Each box is a function, below the one that called it, and as wide as its share of the run. Click to zoom. ",
         "A context has at most six calls, and only calls that could be inlined, so not every stack starts at main."),
    make("div", {class: "flames", style: `height:${rowHeight * (deepest + 1)}px`}, boxes),
    trail.length ? note(make("a", {href: "#function-" + trail.at(-1)[0]}, "Open " + nameOf(trail.at(-1)))) : "");
}

function route() {
  const rank = +(location.hash.match(/^#function-(\d+)$/)?.[1] ?? 0);
  if (location.hash == "#flames") showFlames(data("flames"));
  else if (index.functions[rank]) showFunction(rank);
  view.scrollTop = 0;
  listFunctions();
}

document.querySelector("h1").textContent = document.title;
document.getElementById("summary").textContent =
  `${spell(index.functions.length)} of ${spell(index.measured)} functions ran, for ${spell(index.total)} ${index.unit}.`;
document.getElementById("search").oninput = listFunctions;
addEventListener("hashchange", route);
route();
