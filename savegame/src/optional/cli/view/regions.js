// A store's map: each archive's region, and each record at its key.

const cells = new Map();
let records = 0;
for (const archive of data.map ?? []) {
  for (const [[x, y], size] of archive.records) {
    const key = `${x},${y}`;
    if (!cells.has(key)) cells.set(key, { x, y, size: 0, positions: [], archive });
    cells.get(key).size += size;
    cells.get(key).positions.push(records++);
  }
}
const cellList = [...cells.values()];
const extent = (list, of) => list.reduce(([low, high], each) => [Math.min(low, of(each)), Math.max(high, of(each))], [Infinity, -Infinity]);
const [lightest, heaviest] = extent(cellList, (cell) => cell.size);

// The world's point at the middle of the canvas, and the pixels that one key takes.
let camera = null;
let pointed = null;
let picked = null;

function lookAt(some) {
  const [[left, right], [top, bottom]] = some.length ? [extent(some, (cell) => cell.x), extent(some, (cell) => cell.y)] : [[0, 0], [0, 0]];
  const { clientWidth, clientHeight } = byId("map");
  const scale = Math.min(64, (0.9 * clientWidth) / (right - left + 1), (0.9 * clientHeight) / (bottom - top + 1));
  camera = { x: (left + right + 1) / 2, y: (top + bottom + 1) / 2, scale };
}

function paintMap() {
  const canvas = byId("map").firstElementChild;
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  // A region can be billions of pixels wide, so edges are kept just off the canvas.
  const across = (x) => Math.max(-9, Math.min(width + 9, (x - camera.x) * camera.scale + width / 2));
  const down = (y) => Math.max(-9, Math.min(height + 9, (y - camera.y) * camera.scale + height / 2));
  const boxOf = ([[left, top], [right, bottom]]) => [across(left), down(top), across(right) - across(left), down(bottom) - down(top)];
  const { color, backgroundColor } = getComputedStyle(document.body);
  pen.fillStyle = "#8882";
  for (const archive of data.map) pen.fillRect(...boxOf(archive.box));
  const gap = camera.scale > 6 ? 1 : 0;
  for (const { x, y, size } of cellList) {
    const [left, top, wide, tall] = boxOf([[x, y], [x + 1, y + 1]]);
    const weight = Math.log((size + 1) / (lightest + 1)) / Math.log((heaviest + 1) / (lightest + 1)) || 0;
    pen.fillStyle = `hsl(${200 - 180 * weight} 70% ${62 - 10 * weight}%)`;
    pen.fillRect(left, top, Math.max(2, wide - gap), Math.max(2, tall - gap));
  }
  pen.font = "11px system-ui, sans-serif";
  for (const archive of data.map) {
    const [left, top, wide, tall] = boxOf(archive.box);
    const name = printable(archive.name.replace(/\.sav$/, ""));
    [pen.strokeStyle, pen.lineWidth] = [color, archive === picked?.archive ? 3 : 1];
    pen.strokeRect(left, top, wide, tall);
    const room = pen.measureText(name).width + 8;
    if (wide < room + 14 || tall < 40) continue;
    pen.fillStyle = backgroundColor;
    pen.fillRect(Math.max(left, 0) + 2, Math.max(top, 0) + 2, room, 16);
    pen.fillStyle = color;
    pen.fillText(name, Math.max(left, 0) + 6, Math.max(top, 0) + 14);
  }
}

function drawLegend() {
  const under = pointed ? `${data.saves[pointed.positions[0]].label}${pointed.positions.length > 1 ? " and others" : ""}: ${bytes(pointed.size)}` : "Drag to pan, scroll to zoom, click for records";
  const ramp = cellList.length ? [bytes(lightest), element("span", "ramp"), `${bytes(heaviest)} at a key`] : ["The store is empty"];
  byId("legend").replaceChildren(element("span", "", ramp), element("span", "faint", ` · ${under}`));
}

function drawRegions() {
  drawLegend();
  if (!camera) lookAt(cellList);
  paintMap();
  const rows = data.map.map((archive) => ({
    cells: [archive.name, grouped(archive.records.length), bytes(archive.live), bytes(archive.wasted)],
    open() {
      picked = { archive };
      lookAt(cellList.filter((cell) => cell.archive === archive));
      drawRegions();
    },
  }));
  const here = picked?.positions ? [element("h2", "", `Records in ${picked.archive.name}`), ...hits(picked.positions.map((position) => root.child(position)))] : [];
  byId("archives").replaceChildren(...here, element("h2", "", counted(rows.length, "archive")), table(["file", ">records", ">live", ">wasted"], rows));
}

{
  const canvas = byId("map").firstElementChild;
  const worldAt = ({ offsetX, offsetY }) =>
    [camera.x + (offsetX - canvas.clientWidth / 2) / camera.scale, camera.y + (offsetY - canvas.clientHeight / 2) / camera.scale];
  // A key can be far smaller than a pixel, so the nearest within a few pixels counts.
  const cellAt = ([x, y]) => cells.get(`${Math.floor(x)},${Math.floor(y)}`)
    ?? (camera.scale < 4 ? cellList.find((cell) => Math.hypot(cell.x - x, cell.y - y) * camera.scale < 4) : null);
  let dragged = 0;
  canvas.onpointerdown = () => { dragged = 0; };
  canvas.onpointermove = (event) => {
    if (event.buttons) {
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      [camera.x, camera.y] = [camera.x - event.movementX / camera.scale, camera.y - event.movementY / camera.scale];
      paintMap();
    }
    pointed = cellAt(worldAt(event));
    drawLegend();
  };
  canvas.onclick = (event) => {
    if (dragged < 4) picked = cellAt(worldAt(event));
    drawRegions();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const [[x, y], factor] = [worldAt(event), Math.min(1.25 ** -Math.sign(event.deltaY), 256 / camera.scale)];
    camera = { x: x + (camera.x - x) / factor, y: y + (camera.y - y) / factor, scale: camera.scale * factor };
    paintMap();
  };
}
