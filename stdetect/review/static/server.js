// Talks to the server, and keeps the frames that came from it.

const MOST_FRAMES_KEPT = 1200;
const keptFrames = new Map(); // promises of JPEG pictures, the longest unused first
const films = data.films.map((film, number) => withState({ ...film, number }, film));

async function ask(address, fields) {
  const options = fields && { method: "POST", body: new URLSearchParams(fields) };
  const response = await fetch(address, options).catch(() => {
    throw new Error("stdetect has stopped. What was saved is safe; start it again to go on.");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: `stdetect answered: ${response.statusText}` }));
  throw new Error(answer.error);
}

const askJson = async (address, fields) => (await ask(address, fields)).json();

function withState(film, { labels, settled }) {
  labels.sort((a, b) => a.keyframe - b.keyframe);
  return Object.assign(film, { labels, settled, labelsById: new Map(labels.map((label) => [label.id, label])) });
}

// Resolves once the change is on disk.
async function change(address, fields) {
  const answer = await askJson(address, fields);
  withState(films[answer.film], answer.state);
  return answer;
}

// The film, with its `size`, frame `times` and the `spans` of its hits in frames.
async function loadedFilm(number) {
  const film = films[number];
  if (film.times) return film;
  const times = ask(`films/${number}/times`).then((response) => response.arrayBuffer());
  const [details, bytes] = await Promise.all([askJson(`films/${number}`), times]);
  return Object.assign(film, details, { times: new Float64Array(bytes) });
}

const lastFrame = (film) => film.times.length - 2;

function frameAt(film, time_s) {
  let [low, high] = [0, lastFrame(film)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (film.times[middle] <= time_s) low = middle;
    else high = middle - 1;
  }
  return low;
}

// The pictures of these rising frame numbers. Those not yet asked for come in one request.
function fetchFrames(film, numbers) {
  const keyOf = (number) => `${film.number}/${number}`;
  const missing = numbers.filter((number) => !keptFrames.has(keyOf(number)));
  if (missing.length) {
    const pictures = ask(`films/${film.number}/frames?n=${missing.join("&n=")}`).then(splitPictures);
    missing.forEach((number, index) =>
      keptFrames.set(
        keyOf(number),
        pictures.then((all) => all[index]),
      ),
    );
    pictures.catch(() => missing.forEach((number) => keptFrames.delete(keyOf(number))));
  }
  const wanted = numbers.map(keyOf).map((key) => {
    const picture = keptFrames.get(key);
    keptFrames.delete(key);
    keptFrames.set(key, picture);
    return picture;
  });
  while (keptFrames.size > MOST_FRAMES_KEPT) keptFrames.delete(keptFrames.keys().next().value);
  return Promise.all(wanted);
}

async function splitPictures(response) {
  const view = new DataView(await response.arrayBuffer());
  const pictures = [];
  for (let at = 0; at < view.byteLength; at += 4 + view.getUint32(at)) {
    pictures.push(new Uint8Array(view.buffer, at + 4, view.getUint32(at)));
  }
  return pictures;
}

// Runs these fetches one at a time, in place of any that were still waiting, so that a key press never queues for long.
const ahead = { waiting: [], running: false };
async function fetchAhead(fetches) {
  ahead.waiting = fetches;
  if (ahead.running) return;
  ahead.running = true;
  // A failure is reported if and when that frame is really needed.
  while (ahead.waiting.length)
    await ahead.waiting
      .shift()()
      .catch(() => {});
  ahead.running = false;
}
