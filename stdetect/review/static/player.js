// Shows frames. `player.frame` changes only together with the picture, so a mark is always on the frame that is seen.

const PLAY_RATE = 12;
const BATCH = 40;
const SHORTEST_LOOP_S = 1;
const player = { film: null, frame: 0, picture: null, playing: false, turn: 0 };

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const range = (from, to, step = 1) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, n) => from + n * step);
const batchAround = (numbers, index) => numbers.slice(index - (index % BATCH), index - (index % BATCH) + BATCH);

async function present(film, frame, turn) {
  const [jpeg] = await fetchFrames(film, [frame]);
  const picture = await createImageBitmap(new Blob([jpeg], { type: "image/jpeg" }));
  if (turn !== player.turn) return picture.close();
  player.picture?.close();
  Object.assign(player, { film, frame, picture });
  showFrame();
}

function pause() {
  player.playing = false;
  return ++player.turn;
}

// Stops on that frame, and gets the frames on both sides ready for stepping.
async function seek(film, frame) {
  const last = lastFrame(film);
  frame = clamp(frame, 0, last);
  await present(film, frame, pause());
  const start = frame - (frame % PLAY_RATE);
  const starts = [0, 1, -1, 2, -2].map((n) => start + n * PLAY_RATE).filter((from) => from >= 0 && from <= last);
  fetchAhead(starts.map((from) => () => fetchFrames(film, range(from, Math.min(from + PLAY_RATE - 1, last)))));
}

// About PLAY_RATE frames a second from `first` to `last`, with `through` among them.
function playable(film, first, through, last) {
  const step = clamp(Math.round((lastFrame(film) + 1) / film.times.at(-1) / PLAY_RATE), 1, 64);
  return range(first + ((through - first) % step), last, step);
}

function loopFrames(film, [first, keyframe, last]) {
  const padding_s = Math.max(SHORTEST_LOOP_S - (film.times[last + 1] - film.times[first]), 0) / 2;
  const [from, to] = [film.times[first] - padding_s, film.times[last] + padding_s].map((time_s) =>
    frameAt(film, time_s),
  );
  return playable(film, Math.min(from, first), keyframe, Math.max(to, last));
}

// Goes on from the frame shown, after `hold_ms`, until something else is shown.
async function play(film, numbers, { loops, hold_ms = 0 }) {
  const turn = pause();
  player.playing = true;
  showFrame();
  await sleep(hold_ms);
  let due = 0;
  for (let index = numbers.findIndex((number) => number > player.frame); turn === player.turn; index++) {
    if (index < 0 || index === numbers.length) {
      if (!loops) return showFrame(pause());
      index = 0;
    }
    await fetchFrames(film, batchAround(numbers, index));
    if (turn !== player.turn) return;
    fetchFrames(film, batchAround(numbers, index + BATCH)).catch(() => {});
    await present(film, numbers[index], turn);
    const lasts_s = film.times[numbers[index + 1] ?? numbers[index] + 1] - film.times[numbers[index]];
    due = Math.max(due, performance.now() - 30) + 1000 * lasts_s; // makes up for small delays only
    await sleep(due - performance.now());
  }
}
