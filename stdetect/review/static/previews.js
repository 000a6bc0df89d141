// Looping previews. Only those in view are drawn.

const previews = new Map(); // by canvas
const inView = new Set();
const startsStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](previews.get(target));
  inView.forEach(drawPreview);
});

function previewCanvas(item, colour) {
  const canvas = element("canvas", "");
  const preview = { canvas, item, colour, strip: new Image(), frame: item.preview.keyframe, still: startsStill };
  preview.strip.onload = () => drawPreview(preview);
  canvas.title = "Click to hold the keyframe, and again to play";
  canvas.onclick = () => drawPreview(Object.assign(preview, { still: !preview.still, frame: item.preview.keyframe }));
  previews.set(canvas, preview);
  watcher.observe(canvas);
  return canvas;
}

function drawPreview({ canvas, item, colour, strip, frame }) {
  strip.src ||= item.preview.strip;
  if (!strip.naturalWidth) return;
  const { times, size } = item.preview;
  const { context, width, height } = freshContext(canvas);
  const scale = Math.min(width / size[0], height / size[1]);
  const [shownWidth, shownHeight] = size.map((side) => side * scale);
  const rows = strip.naturalHeight / times.length;
  context.translate((width - shownWidth) / 2, (height - shownHeight) / 2);
  context.drawImage(strip, 0, frame * rows, strip.naturalWidth, rows, 0, 0, shownWidth, shownHeight);
  drawBox(context, item, times[frame], scale, colour);
}

setInterval(() => {
  for (const preview of inView) {
    if (preview.still) continue;
    preview.frame = (preview.frame + 1) % preview.item.preview.times.length;
    drawPreview(preview);
  }
}, 1000 / data.preview_rate);
