// What the report and the labelling page have in common. A page's scripts are joined into one, this file first.
"use strict";

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
const colours = Object.fromEntries(
  ["hit", "confirmed", "rejected", "accent", "faint", "line"].map((name) => [
    name,
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`),
  ]),
);

// Strings among the children become text, never markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function timeCode(seconds, decimals = 2) {
  const ticks = Math.round(Math.max(seconds, 0) * 10 ** decimals);
  const minutes = Math.floor(ticks / (60 * 10 ** decimals));
  const rest = (ticks / 10 ** decimals - minutes * 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

// Rounded down, as in the terminal, so that it agrees with any threshold.
const scoreText = (score) => (Math.floor(score * 100 + 1e-9) / 100).toFixed(2);

// A cleared context that draws in CSS pixels, and is sharp on dense screens.
function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}

// The one place where a box is drawn: that of `item`, on the frame shown at `time_s`.
// `scale` is the context's units to a pixel of the film. With `dashed`, a box is dashed away from its keyframe.
function drawBox(context, item, time_s, scale, colour, { dashed = false, handles = false, named = false } = {}) {
  if (!item.box) return;
  const atKeyframe = Math.abs(time_s - item.keyframe_s) < 0.003;
  const box = item.boxes?.length && !atKeyframe ? followed(item.boxes, time_s) : item.box;
  const [x0, y0, x1, y1] = box.map((value) => value * scale);
  context.save();
  context.setLineDash(dashed && !atKeyframe ? [7, 5] : []);
  for (const [style, width] of [
    ["#0008", 4],
    [colour, 2],
  ]) {
    Object.assign(context, { strokeStyle: style, lineWidth: width });
    context.strokeRect(x0, y0, x1 - x0, y1 - y0);
  }
  context.fillStyle = colour;
  if (handles && atKeyframe) for (const x of [x0, x1]) for (const y of [y0, y1]) context.fillRect(x - 4, y - 4, 8, 8);
  if (named && item.action) {
    context.font = "600 14px Inter, system-ui, sans-serif";
    const top = y0 > 28 ? y0 - 27 : Math.max(y0, 0) + 6;
    context.fillRect(x0 - 1, top, context.measureText(item.action).width + 14, 22);
    context.fillStyle = "#000";
    context.fillText(item.action, x0 + 6, top + 16);
  }
  context.restore();
}

// The box at that time, between rows of time and box.
function followed(rows, time_s) {
  const next = rows.findIndex((row) => row[0] > time_s);
  const [before, after] = next < 0 ? [rows.at(-1), rows.at(-1)] : [rows[Math.max(next - 1, 0)], rows[next]];
  const share = before === after ? 0 : (time_s - before[0]) / (after[0] - before[0]);
  return before.map((value, index) => value + share * (after[index] - value)).slice(1);
}
